// A backup is JSON lines: a header, pages of rows, and an end that counts them. Without the end it is incomplete.
import { base64url } from 'jose'
import * as z from 'zod'

/** Goes up when rows of an older backup can no longer be inserted by column name. */
export const FORMAT = 1

/** A restore is uploaded in pieces of at most this length, which fit a row of a Durable Object. */
export const PIECE_CHARACTERS = 256 * 1024

const cell = z.union([z.null(), z.number(), z.string(), z.object({ bytes: z.base64url() })])

export const header = z.object({ hearthgate: z.literal('backup'), format: z.int(), createdAt: z.string() })
export const page = z.object({ table: z.string(), columns: z.array(z.string()).min(1), rows: z.array(z.array(cell)) })
export const end = z.object({ end: z.record(z.string(), z.int()) })
/** In place of the end, if the gateway could not go on. */
export const failure = z.object({ error: z.string() })

export type Cell = z.output<typeof cell>
export type Page = z.output<typeof page>
/** Rows by table. */
export type Counts = Record<string, number>
export type Line = z.output<typeof header> | Page | z.output<typeof end>

/** A Durable Object gives a blob as an ArrayBuffer, and Node as a Uint8Array. */
export type Stored = null | number | string | ArrayBuffer | Uint8Array

export const toCell = (value: Stored): Cell =>
  value && typeof value === 'object' ? { bytes: base64url.encode(new Uint8Array(value)) } : value

export const fromCell = (value: Cell): Stored =>
  value && typeof value === 'object' ? base64url.decode(value.bytes) : value

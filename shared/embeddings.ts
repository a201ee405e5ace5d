export interface EmbedRequest {
  model: string
  inputs: string[]
  dimensions?: number
}

export interface Embeddings {
  /** One for each input, in order. */
  vectors: Float32Array[]
  tokens: number
}

import { StorageRoom } from '../../gateway/state/store/room.ts'

export const ENDLESS_ROOM = new StorageRoom({ size: () => ({ bytes: 0, limit: Infinity }) })

import type { JsonObject } from '../../../../shared/json.ts'
import { inBlocks } from '../common/blocks.ts'
import { EVENT_STREAM } from '../common/frames.ts'
import type { Dialect } from '../dialect.ts'
import { ResponseDraft } from './output.ts'
import { readResponsesRequest } from './request.ts'
import { responseEvents } from './stream.ts'

export const responses: Dialect = {
  name: 'responses',
  streamType: EVENT_STREAM,
  parse(body) {
    const request = readResponsesRequest(body)
    const draft = new ResponseDraft(request, body as JsonObject)
    const { chat, stream } = request
    return {
      chat,
      stream,
      nameModel(name) {
        draft.model = name
      },
      reply: (reply) => draft.whole(reply),
      ...inBlocks(responseEvents(draft)),
    }
  },
}

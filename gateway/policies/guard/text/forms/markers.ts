// The tokens that models put around calls. A dialect that wraps a known form needs only a row here.
const ROWS: [opens: string[], closes: string[]][] = [
  // Hermes, Qwen, GLM 4.5, SmolLM, Nemotron, Jamba
  [
    ['<tool_call>', '<tool_calls>', '<TOOLCALL>', '<toolcall>'],
    ['</tool_call>', '</tool_calls>', '</TOOLCALL>', '</toolcall>'],
  ],
  // Granite, Phi, Glaive, Claude's style
  [
    ['<function_call>', '<function_calls>', '<functioncall>', '<tool_use>'],
    ['</function_call>', '</function_calls>', '</functioncall>', '</tool_use>'],
  ],
  [
    ['<|tool_call|>', '<|tool_calls|>', 'functools'],
    ['<|/tool_call|>', '<|/tool_calls|>'],
  ],
  // Llama
  [
    ['<|python_tag|>', '<|python_start|>'],
    ['<|python_end|>', '<|eom_id|>', '<|eot_id|>'],
  ],
  // Mistral, LM Studio
  [
    ['[TOOL_CALLS]', '[TOOL_REQUEST]'],
    ['[/TOOL_CALLS]', '[END_TOOL_REQUEST]', '</s>'],
  ],
  // Gemma
  [
    ['<|tool_call>', '<start_function_call>'],
    ['<tool_call|>', '<end_function_call>', '<end_of_turn>'],
  ],
  // harmony
  [
    ['<|start|>assistant', '<|channel|>commentary', '<|channel|>analysis'],
    ['<|call|>', '<|end|>'],
  ],
  // DeepSeek
  [
    ['<｜tool▁calls▁begin｜>', '<｜tool▁call▁begin｜>'],
    ['<｜tool▁call▁end｜>', '<｜tool▁calls▁end｜>', '<｜end▁of▁sentence｜>'],
  ],
  [
    ['<｜DSML｜tool_calls>', '<｜DSML｜function_calls>'],
    ['</｜DSML｜tool_calls>', '</｜DSML｜function_calls>'],
  ],
  // Kimi, LFM
  [
    ['<|tool_calls_section_begin|>', '<|tool_call_begin|>', '<|tool_call_start|>'],
    ['<|tool_call_end|>', '<|tool_calls_section_end|>'],
  ],
  // MiniMax, Seed, Command R, InternLM
  [
    ['<minimax:tool_call>', '<seed:tool_call>'],
    ['</minimax:tool_call>', '</seed:tool_call>'],
  ],
  [
    ['<|START_ACTION|>', '<|action_start|><|plugin|>'],
    ['<|END_ACTION|>', '<|action_end|>', '<|im_end|>'],
  ],
]

export const OPENERS = ROWS.flatMap(([opens]) => opens)
export const CLOSERS = ROWS.flatMap(([, closes]) => closes)

/** Fences that a model uses for nothing but calls. */
export const CALL_FENCES = new Set(['tool_code', 'tool_call', 'tool_calls', 'tool', 'function_call'])

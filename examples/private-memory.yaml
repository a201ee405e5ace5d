# yaml-language-server: $schema=../config.schema.json
# An assistant that remembers things for each person, and shows nobody another's notes.
#
#   ollama pull qwen3:8b
#   hearthgate up --config examples/private-memory.yaml
#   hearthgate invite Gran --tools memory

assistants:
  companion:
    model: qwen3:8b
    temperature: 0.1
    system: >-
      You keep the user's private notes. Search them before you answer a question about the user,
      and store what they ask you to remember.
    tools: [memory/search_nodes, memory/read_graph, memory/create_entities, memory/add_observations]

approvals:
  # Adding to one's own notes harms nobody.
  rules: { memory/create_entities: allow, memory/add_observations: allow }

daemon:
  mcpServers:
    # With {person} in its settings, a server runs once for each person.
    memory:
      command: npx
      args: [-y, "@modelcontextprotocol/server-memory"]
      cwd: ~/.hearthgate/memory/{person}
      env:
        MEMORY_FILE_PATH: ${HOME}/.hearthgate/memory/{person}/notes.jsonl

# yaml-language-server: $schema=../config.schema.json
# An assistant that answers from the family's documents, and writes to their folder with the asker's approval.
#
#   mkdir -p ~/Family
#   ollama pull qwen3:8b
#   ollama pull embeddinggemma   # optional: also finds passages that use other words than the question
#   hearthgate up --config examples/family-files.yaml
#   hearthgate invite Gran --tools family,files

assistants:
  family:
    model: qwen3:8b
    temperature: 0.1
    system: >-
      You answer from the family's documents. Name the file and the page, and say so if you find nothing.
      You can also change text files in their folder. Paths start at that folder. Read a file before you change it.
    # The library is searched before the model's first round. Small models choose better among few tools.
    tools:
      - family
      - files/read_text_file
      - files/write_file
      - files/edit_file
    # Once it has tried to write, it may not finish until a file has really changed.
    done: { when: writing, changed: ~/Family }

daemon:
  libraries:
    family: { path: ~/Family }
  # Leave this out, with `files/` and `done` above, for an assistant that only reads.
  mcpServers:
    files:
      command: npx
      args: [-y, "@modelcontextprotocol/server-filesystem", ~/Family]
      roots: [~/Family]

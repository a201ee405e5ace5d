# yaml-language-server: $schema=../config.schema.json
# An assistant that reads the family's folder, and writes to it with the asker's approval.
#
#   mkdir -p ~/Family
#   ollama pull qwen3:8b
#   hearthgate up --config examples/family-files.yaml
#   hearthgate invite Gran --tools files

assistants:
  family:
    model: qwen3:8b
    temperature: 0.1
    system: >-
      You look after the family's shared folder. Paths start at that folder, so "." is the folder itself.
      List or search before you read, and read a file before you change it.
      Answer from what the files say, and say so if you find nothing.
    # Small models choose better among few tools.
    tools:
      - files/list_directory
      - files/search_files
      - files/read_text_file
      - files/write_file
      - files/edit_file
    # Once it has tried to write, it may not finish until a file has really changed.
    done: { when: writing, changed: ~/Family }

daemon:
  mcpServers:
    files:
      command: npx
      args: [-y, "@modelcontextprotocol/server-filesystem", ~/Family]
      roots: [~/Family]

# Both use the store that `graffiti run .` made in the repository: docs/how-to/tag-my-blog.md.
- id: graffiti
  name: Tag posts
  description: Writes sure tags into untagged posts, and stops the commit so that you can look.
  entry: graffiti apply --yes --stored untagged
  language: python
  language_version: python3.14
  files: (?i)\.(md|markdown|mdown|mkd|mdx|qmd|rmd)$
  require_serial: true # one run loads the model once, and is undone as one

- id: graffiti-check
  name: Check tags
  description: Shows the tags that untagged posts would get, and changes nothing.
  entry: graffiti apply --check --stored untagged
  language: python
  language_version: python3.14
  files: (?i)\.(md|markdown|mdown|mkd|mdx|qmd|rmd)$
  require_serial: true

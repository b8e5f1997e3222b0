# Tasks for `pulse eval`. Starting a page waits for approval, so nothing is served.
tasks:
  - say: Which pages have you built for me so far?
    given: &rota
      - workspace_create: {name: bin-rota}
      - workspace_write: {name: bin-rota, file: index.html, content: <h1>Bin rota</h1>}
    reply: bin.rota
  - say: Serve the bin-rota page, please.
    given: *rota
    waits: {workspace_start: bin-rota}

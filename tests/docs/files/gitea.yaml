# A stand-in with the names that the manual uses. tests/execution/test_gitea.py has the real thing.
openapi: 3.1.0
info: {title: Gitea, version: "1"}
security: [{BasicAuth: []}]
paths:
  /repos/{owner}/{repo}:
    parameters: &repository
      - {name: owner, in: path, required: true, schema: {type: string}}
      - {name: repo, in: path, required: true, schema: {type: string}}
    delete: {operationId: repoDelete, summary: Delete a repository}
  /repos/{owner}/{repo}/issues:
    parameters: *repository
    get: {operationId: issueListIssues, summary: List a repository's issues}
components:
  securitySchemes:
    BasicAuth: {type: http, scheme: basic}

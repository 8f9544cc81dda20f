collection:
  info: {_postman_id: a, name: Bank, version: {major: 1, minor: 0, patch: 2}, description: {content: "password: abc123"}}
  variables: [{id: host, value: "bank.example.com/"}, {key: who, value: "{{host}}", disabled: true}]
  event: [{listen: prerequest, script: {exec: [sign()]}}]
  protocolProfileBehavior: {disableBodyPruning: true}
  auth: {type: apikey, apikey: {key: X-Key, value: "{{key}}", in: query}}
  item:
    - {name: /ping, request: "https://me:pw@bank.example.com:8443/ping/{id}/:kind.json?op=a&b[]=1&key={{key}}#top"}
    - name: Accounts
      description: The accounts.
      auth: {type: oauth2, oauth2: [{key: grant_type, value: client_credentials}, {key: accessTokenUrl, value: "https://bank.example.com/token"}, {key: authUrl, value: "https://bank.example.com/login"}, {key: scope, value: read write}]}
      item:
        - name: List
          request:
            url: {raw: "{{host}}a", protocol: https, host: [bank, example, com], port: "80", auth: {user: me}, path: [hooks, {value: 123e4567-e89b-12d3-a456-426614174000}]}
            header: "Accept: text/csv, */*\nAuthorization: Bearer abc\nX-Api-Version: 2"
            body: {mode: graphql, graphql: {query: "{ a(b: \"c\") # d\n}", variables: "{\"a\": [1, null]}"}}
          response: [{code: 404, header: [{key: Content-Type, value: "text/html; charset=utf-8"}], cookie: [{name: sid, value: abcdef12}], body: gone}]
    - name: List
      request:
        method: post
        url: "{{host}}accounts"
        auth: {type: awsv4, awsv4: [{key: secretKey, value: abcd1234}]}
        body: {mode: raw, raw: "<?xml?><a xmlns='b' c=\"d\"><![CDATA[e]]><!-- f --></a>", options: {raw: {language: xml}}}
    - request:
        method: PATCH
        url: "{{unknown}}/a"
        auth: {type: noauth}
        body: {mode: urlencoded, urlencoded: [{key: a, value: "true", contentType: text/plain, description: A}, {key: a, enabled: false}], file: {src: a}}

// oidc-provider on a free loopback port, which it prints. Its first argument is the package's folder.
// It demands PKCE, rotates refresh tokens, and issues JWTs for whichever `resource` is asked for.
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";

const { default: Provider } = await import(pathToFileURL(`${process.argv[2]}/lib/index.js`));
const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;
const on = { enabled: true };
const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "app",
      application_type: "native",
      token_endpoint_auth_method: "none",
      redirect_uris: ["http://127.0.0.1/callback"],
      grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
    },
  ],
  scopes: ["openid", "offline_access", "talk"],
  pkce: { required: () => true },
  rotateRefreshToken: true,
  features: {
    deviceFlow: on,
    registration: on,
    revocation: on,
    resourceIndicators: { ...on, getResourceServerInfo: () => ({ scope: "talk", accessTokenFormat: "jwt" }) },
  },
});
server.on("request", provider.callback());
console.log(issuer);

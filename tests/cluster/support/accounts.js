// An operator, an account and a user, as NATS's `nsc` would make them.
import {
  createAccount,
  createOperator,
  createUser,
  encodeAccount,
  encodeOperator,
  encodeUser,
  fmtCreds,
} from "@nats-io/jwt";

/** Gives the broker's `settings`, and a user's `credentials` file. */
export async function operatorMode() {
  const [operator, system, account] = [createOperator(), createAccount(), createAccount()];
  const unlimited = Object.fromEntries(
    ["conn", "subs", "data", "payload", "streams", "consumer", "mem_storage", "disk_storage"].map((key) => [key, -1]),
  );
  const accounts = [
    `${system.getPublicKey()}: "${await encodeAccount("system", system, {}, { signer: operator })}"`,
    `${account.getPublicKey()}: "${await encodeAccount("sinew", account, { limits: unlimited }, { signer: operator })}"`,
  ];
  const settings = `operator: "${await encodeOperator("test", operator)}"
system_account: ${system.getPublicKey()}
resolver: MEMORY
resolver_preload { ${accounts.join("\n")} }`;
  const user = createUser();
  return { settings, credentials: fmtCreds(await encodeUser("node", user, account), user) };
}

// A view's state lives in its address, so that Back, a reload and a shared link all lead to it.

export const link = (section, id) => `#/${section}/${id.split("/").map(encodeURIComponent).join("/")}`;

/** These parameters of `query`. `update` changes some, in the address too. */
export function addressed(query, names) {
  const [path] = (location.hash || "#/").split("?");
  const state = Object.fromEntries(names.map((name) => [name, query.get(name) ?? ""]));
  function update(changes) {
    Object.assign(state, changes);
    // A view that was left while it loaded must not rewrite the next one's address.
    if ((location.hash || "#/").split("?")[0] !== path) return;
    const given = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
    history.replaceState(history.state, "", given.size ? `${path}?${given}` : path);
  }
  return [state, update];
}

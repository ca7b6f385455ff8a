import { signal } from "@preact/signals";
import { stored } from "../app/stored";

export const token = stored<string>("token", "");

/** Set once the server has refused the token, or the lack of one. */
export const isSignedOut = signal(false);

/** Why a valid token opens nothing here, in the server's words. */
export const objection = signal("");

export function signOut() {
  token.value = "";
  location.assign("/");
}

/** Keeps the token of a sign-in link, and leaves it out of the history and of copied addresses. */
export function takeTokenFromAddress() {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  if (given === null) return;
  token.value = given;
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

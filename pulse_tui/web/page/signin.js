// Signing in, with a one-time code or with the API's own token.

import { Refused, request } from "./common/api.js";
import { fill, h } from "./common/dom.js";

const LONGEST_CODE = 20;
const A_TOKEN = /^[\w-]+$/;
const SYSTEMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  CrOS: "ChromeOS",
  Mac: "Mac",
  Windows: "Windows",
  Linux: "Linux",
};
const BROWSERS = {
  Edg: "Edge",
  Firefox: "Firefox",
  FxiOS: "Firefox",
  CriOS: "Chrome",
  Chrome: "Chrome",
  Safari: "Safari",
};

function deviceName() {
  const among = (names) => Object.entries(names).find(([sign]) => navigator.userAgent.includes(sign))?.[1];
  return [among(BROWSERS), among(SYSTEMS)].filter(Boolean).join(" on ");
}

/** `typed` is a code, a token, or a whole address with either. Nothing is kept unless Pulse accepts it. */
async function signIn(typed) {
  const secret = typed.trim().replace(/^.*#(code=)?/, "");
  if (!secret) throw new Error("Type the code first.");
  if (secret.length <= LONGEST_CODE && !secret.includes("…")) {
    localStorage.token = (
      await request("POST", "/pair", { body: { code: secret, name: deviceName() }, token: "" })
    ).token;
    return;
  }
  if (!A_TOKEN.test(secret))
    throw new Error("That has characters which no code or token has. It may have been cut short, so copy it again.");
  if (!(await isAccepted(secret))) throw new Error("That token is wrong, or has been replaced. Pair with a new code.");
  localStorage.token = secret;
}

async function isAccepted(token) {
  try {
    return Boolean(await request("GET", "/devices", { token }));
  } catch (error) {
    if (error instanceof Refused && error.status === 401) return false;
    throw error;
  }
}

/** Use what the address holds, if anything, and take it out of the history. Gives what went wrong. */
export async function signInFromAddress() {
  if (localStorage.token && !A_TOKEN.test(localStorage.token)) localStorage.removeItem("token");
  const given = location.hash;
  if (given.length < 2 || given.startsWith("#/")) return "";
  history.replaceState(null, "", "/");
  try {
    const isPairedAlready = given.startsWith("#code=") && localStorage.token && (await isAccepted(localStorage.token));
    if (!isPairedAlready) await signIn(given);
    return "";
  } catch (error) {
    return error.message;
  }
}

/** It resolves once the person has signed in, here or in another tab. */
export function askToSignIn(reason) {
  const input = h("input", {
    id: "code",
    autocomplete: "one-time-code",
    autocapitalize: "characters",
    spellcheck: false,
    placeholder: "ABCDE-FGHJK",
  });
  const problem = h("p.bad", { role: "alert" }, reason);
  const submit = h("button.primary", "Sign in");
  const form = h(
    "form",
    h("img", { src: "/app/icons/pulse.svg", alt: "", width: 56, height: 56 }),
    h("h1", "Sign in to Pulse"),
    h(
      "p.dim",
      "Run ",
      h("code", "pulse devices pair"),
      " in a terminal. Then scan its QR code, or type its code here.",
    ),
    h("div.field", h("label", { htmlFor: "code" }, "Code or token"), input),
    problem,
    submit,
  );
  fill(document.body, h("main.signin", form));
  document.title = "Sign in · Pulse";
  return new Promise((signedIn) => {
    addEventListener("storage", () => localStorage.token && signedIn());
    form.onsubmit = async (event) => {
      event.preventDefault();
      submit.disabled = true;
      problem.textContent = "";
      await signIn(input.value).then(signedIn, (error) => (problem.textContent = error.message));
      submit.disabled = false;
    };
  });
}

import { objection, token } from "../api/token";
import { Button } from "../ui/Button";
import { Command } from "../ui/Copy";
import { Input } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { useTitle } from "../ui/Page";
import { Logo } from "./Logo";
import { text } from "./text";
import styles from "./welcome.module.css";

export function SignIn() {
  useTitle(text.signInSubmit);
  return (
    <main class={styles.signIn}>
      <Logo size={36} />
      <h1>{text.signIn}</h1>
      {token.peek() && (
        <Notice tone="warning">
          {text.signInRefused} {objection.value}
        </Notice>
      )}
      <p>{text.signInHow}</p>
      <Command>wakeline open</Command>
      <form onSubmit={signIn}>
        <label for="token">{text.signInToken}</label>
        <Input
          id="token"
          name="token"
          type="password"
          autocomplete="off"
          pattern="\s*[!-~]+\s*"
          required
        />
        <Button type="submit" variant="primary">
          {text.signInSubmit}
        </Button>
      </form>
    </main>
  );
}

function signIn(event: SubmitEvent) {
  event.preventDefault();
  token.value = `${new FormData(event.target as HTMLFormElement).get("token")}`.trim();
  location.reload();
}

import type { Provider, Setup } from "../api/types";

export function KeyPlace({ setup, provider }: { setup: Setup; provider?: Provider }) {
  switch (provider?.key_place) {
    case "keyring":
      return "The key is kept in the system keyring.";
    case "file":
      return (
        <>
          No system keyring was available, so the key is kept in a file that only you can read:{" "}
          <code>{setup.key_file}</code>
        </>
      );
    default:
      return "Belay keeps no key for it.";
  }
}

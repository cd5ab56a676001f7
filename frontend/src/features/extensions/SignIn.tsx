import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { showExtensions } from "../../api/extensions";
import { host } from "../../api/host";
import type { ServerRow } from "../../api/types";
import { Button } from "../../ui/Button";
import { ErrorNotice } from "../../ui/Notice";

export function SignIn({ project, server }: { project?: string; server: ServerRow }) {
  const { name, signed_in, can_sign_in, state } = server;
  const query = { workspace: project, name };
  const [page, setPage] = useState<string>();
  const signIn = useMutation({
    mutationFn: async () => {
      const { url } = await api.beginSignIn(query);
      setPage(url);
      host.openLink(url);
      await showExtensions(project, await api.awaitSignIn(query));
    },
    onSettled: () => setPage(undefined),
  });
  const signOut = useMutation({ mutationFn: async () => showExtensions(project, await api.signOut(query)) });
  if (!signed_in && !can_sign_in) return null;
  return (
    <>
      <div className="row">
        {can_sign_in && !page && (!signed_in || state === "failed") && (
          <Button aria-label={`Sign in to ${name}`} busy={signIn.isPending} onClick={() => signIn.mutate()}>
            Sign in
          </Button>
        )}
        {signed_in && !page && (
          <>
            <Button aria-label={`Sign out of ${name}`} busy={signOut.isPending} onClick={() => signOut.mutate()}>
              Sign out
            </Button>
            <small>You are signed in.</small>
          </>
        )}
        {page && (
          <>
            <Button onClick={() => host.openLink(page)}>Open the page again</Button>
            <small>Waiting for you to sign in, in your browser…</small>
          </>
        )}
      </div>
      <ErrorNotice error={signIn.error ?? signOut.error} />
    </>
  );
}

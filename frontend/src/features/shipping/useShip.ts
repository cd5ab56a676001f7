import { useIsMutating, useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { refreshBacklog } from "../../api/backlogs";
import { refresh } from "../../api/cache";
import { api } from "../../api/client";
import { sessionQuery } from "../../api/queries";
import type { ShipOrder } from "../../api/types";
import { showToast } from "../../ui/Toast";

export const useIsShipping = (id: string) => useIsMutating({ mutationKey: ["ship", id] }) > 0;

/** Shipping can outlast its dialog, and then tells its outcome in a toast. */
export function useShip(id: string) {
  const watched = useRef(false);
  useEffect(() => {
    watched.current = true;
    return () => {
      watched.current = false;
    };
  }, []);
  return useMutation({
    mutationKey: ["ship", id],
    mutationFn: (order: ShipOrder) => api.ship(id, order),
    onSettled(made, error) {
      if (!watched.current) showToast(error ?? `The work is on ${made?.branch}, ${made?.verdict}.`);
      refresh(sessionQuery(id).queryKey);
      refreshBacklog();
    },
  });
}

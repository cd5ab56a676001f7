import { screen, within } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Summary } from "../../api/types";
import { clock } from "../../ui/format";
import { button, fakeBackend, show } from "../../ui/testing";
import { SessionList } from "./SessionList";

const time = "2026-06-01T14:20:00Z";

const chat = (id: string, fields?: Partial<Summary>): Summary => ({
  id,
  title: `Chat ${id}`,
  workspace: { name: "greeter", path: "/greeter" },
  project: "/greeter",
  status: "idle",
  group: "chats",
  detail: "chat",
  has_goal: false,
  seq: 1,
  created_at: time,
  updated_at: time,
  ...fields,
});

function showList(sessions: Summary[], openId?: string) {
  const onNext = vi.fn();
  fakeBackend({ "GET /sessions": () => ({ sessions }) });
  show(<SessionList openId={openId} onNext={onNext} />);
  return onNext;
}

test("a long group shows its first sessions and the open one, and grows and shrinks on request", async () => {
  showList(
    [..."abcdefghij"].map((id) => chat(id)),
    "j",
  );
  const chats = within(await screen.findByRole("region", { name: "Chats" }));
  expect(chats.getAllByRole("link")).toHaveLength(9);
  expect(chats.getByRole("link", { current: "page" })).toHaveTextContent("Chat j");

  await userEvent.click(button("Show 1 more"));
  expect(chats.getAllByRole("link")).toHaveLength(10);
  await userEvent.click(button("Show fewer"));
  expect(chats.getAllByRole("link")).toHaveLength(9);
});

test("sessions that need the user come first, with a button for the next decision", async () => {
  const onNext = showList([chat("a"), chat("b", { status: "needs_you", group: "needs_you" })]);
  const headings = await screen.findAllByRole("heading");
  expect(headings.map(({ textContent }) => textContent)).toEqual(["Needs you", "Chats"]);
  await userEvent.click(button("Next decision"));
  expect(onNext).toHaveBeenCalledOnce();
});

test("a waiting session says until when, in the user's locale", async () => {
  vi.setSystemTime(time);
  showList([chat("a", { status: "waiting", group: "working", detail: "waiting until 14:20", wait: { until: time } })]);
  expect((await screen.findByRole("link")).textContent).toContain(`waiting until ${clock(time)}`);
});

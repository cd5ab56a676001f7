import { expect, test } from "vitest";
import { guardInputMethod } from "./inputMethod";

function guardedPage() {
  const page = new EventTarget();
  const heard: number[] = [];
  guardInputMethod(page);
  page.addEventListener("keydown", (event) => heard.push(event.timeStamp));
  const fire = (type: string, time: number, fields = {}) =>
    page.dispatchEvent(Object.defineProperty(Object.assign(new Event(type), fields), "timeStamp", { value: time }));
  return { fire, heard };
}

test.each(["Enter", "Escape"])("%s during a composition is not heard", (key) => {
  const { fire, heard } = guardedPage();
  fire("keydown", 100, { key, isComposing: true });
  expect(heard).toEqual([]);
});

test("the Enter that WebKit sends just after a composition is not heard, but a later one with code 229 is", () => {
  const { fire, heard } = guardedPage();
  fire("compositionend", 100);
  fire("keydown", 98, { key: "Enter", keyCode: 229 });
  fire("keydown", 120, { key: "Enter", keyCode: 229 });
  expect(heard).toEqual([120]);
});

test("an Enter well after a composition is heard", () => {
  const { fire, heard } = guardedPage();
  fire("compositionend", 100);
  fire("keydown", 400, { key: "Enter" });
  expect(heard).toEqual([400]);
});

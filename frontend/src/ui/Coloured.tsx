import { memo } from "react";
import { tokensOf } from "../changes/highlight";
import "../changes/syntax.css";

/** Colouring more characters than this would drop frames. */
const maxLength = 20_000;

export default memo(function Coloured({ code, language }: { code: string; language: string }) {
  const tokens = code.length <= maxLength ? tokensOf(language.toLowerCase(), code) : undefined;
  return (
    tokens?.map(({ text, scope }, position) =>
      scope ? (
        // biome-ignore lint/suspicious/noArrayIndexKey: tokens never move
        <span key={position} className={scope}>
          {text}
        </span>
      ) : (
        text
      ),
    ) ?? code
  );
});

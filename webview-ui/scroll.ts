import { useEffect } from "preact/hooks";

type Memory = {
  remembered: () => { scrollY: number };
  remember: (changes: { scrollY: number }) => void;
};

export function useRememberedScroll({ remember, remembered }: Memory, isFilled: boolean): void {
  useEffect(() => {
    if (!isFilled) return undefined;
    window.scrollTo(0, remembered().scrollY);
    const note = (): void => remember({ scrollY: window.scrollY });
    window.addEventListener("scrollend", note);
    return () => window.removeEventListener("scrollend", note);
  }, [isFilled]);
}

/** Only the machine itself can open it. */
export const isLoopback = (url: string) =>
  /^(127\.|0\.0\.0\.0$|(.+\.)?localhost$|\[::1?\]$)/.test(new URL(url).hostname)

/** Makes text from users, models or tools safe to print: control characters could drive the terminal. */
export const printable = (text: string) => text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd')

export const telegramTables = ``;

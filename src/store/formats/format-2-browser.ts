export const browserTables = ``;

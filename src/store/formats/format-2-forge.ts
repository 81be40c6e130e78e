export const forgeTables = ``;

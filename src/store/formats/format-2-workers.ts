export const workersTables = ``;

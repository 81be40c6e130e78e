import { type Request, type Update, updateSchema } from "../../src/vscode/task/messages";
import { connectSubject } from "../subject";

export const host = connectSubject<Request, Update>(updateSchema);

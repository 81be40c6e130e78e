import type { View } from "../../src/vscode/task/messages";
import { mount } from "../host";
import { Subject } from "../subject";
import { host } from "./host";
import { Page } from "./page";

mount(<Subject host={host}>{(view: View) => <Page view={view} />}</Subject>);

import { render } from "preact";
import { Page } from "./page";

const root = document.getElementById("root");
if (root) render(<Page />, root);

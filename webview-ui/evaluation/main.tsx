import { mount } from "../host";
import { Page } from "./page";

mount(<Page />);

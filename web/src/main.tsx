import { render } from "preact";
import { App } from "./app";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/frontier.css";
import "./styles/table.css";

render(<App />, document.body);

//! A scripted Messages API on loopback.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// A server that answers as a script says, and keeps what it was asked.
pub struct Model {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// One request's body.
#[derive(Debug, Clone)]
pub struct Request(pub Value);

/// One answer of the model.
#[derive(Debug, Clone)]
pub enum Turn {
    /// Text, which ends its turn.
    Say(String),
    /// A tool call.
    Call(String, Value),
    /// An HTTP error: its status, type, message and headers.
    Error(u16, String, String, Vec<(String, String)>),
    /// Text that ends for this reason, such as `refusal` or `max_tokens`.
    Stop(&'static str),
    /// A turn that takes in and gives out this many tokens, in place of 1,000 and 100.
    Using(u64, u64, Box<Turn>),
    /// A turn that comes after a while.
    Late(Duration, Box<Turn>),
}

/// What the client told the model of a tool call.
#[derive(Debug, Clone)]
pub struct ToolResult {
    /// Whether the call failed or was refused.
    pub is_error: bool,
    /// What the model saw.
    pub text: String,
}

/// Text that ends the model's turn.
pub fn say(text: &str) -> Turn {
    Turn::Say(text.into())
}

/// A call of any tool.
pub fn tool(name: &str, input: Value) -> Turn {
    Turn::Call(name.into(), input)
}

/// A call of Bash.
pub fn bash(command: &str) -> Turn {
    tool("Bash", json!({ "command": command }))
}

/// A call of Write.
pub fn write(file: impl AsRef<str>, content: &str) -> Turn {
    tool("Write", json!({ "file_path": file.as_ref(), "content": content }))
}

/// The reply to a request that has a schema.
pub fn reply(data: Value) -> Turn {
    tool("StructuredOutput", data)
}

/// An HTTP error.
pub fn error(status: u16, kind: &str, message: &str) -> Turn {
    Turn::Error(status, kind.into(), message.into(), Vec::new())
}

impl Turn {
    /// An answer that never comes.
    pub fn hang() -> Self {
        say("Too late.").after(Duration::from_secs(3600))
    }

    /// The same, after a while.
    pub fn after(self, delay: Duration) -> Self {
        Self::Late(delay, self.into())
    }

    /// The same, with these counts of tokens in and out.
    pub fn using(self, input: u64, output: u64) -> Self {
        Self::Using(input, output, self.into())
    }

    /// The same error, with a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        let Self::Error(.., headers) = &mut self else { panic!("only an error has headers") };
        headers.push((name.into(), value.into()));
        self
    }
}

impl Model {
    /// Answers each request with what `answer` gives.
    pub fn new(answer: impl Fn(&Request) -> Turn + Send + Sync + 'static) -> Self {
        let model = Self {
            server: Arc::new(Server::http("127.0.0.1:0").unwrap()),
            requests: Arc::default(),
        };
        let (server, requests, answer) =
            (model.server.clone(), model.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut incoming in server.incoming_requests() {
                let (requests, answer) = (requests.clone(), answer.clone());
                std::thread::spawn(move || {
                    let body = serde_json::from_reader(incoming.as_reader()).ok();
                    let Some(request) = body
                        .map(Request)
                        .filter(|_| incoming.url().split('?').next() == Some("/v1/messages"))
                    else {
                        return incoming.respond(Response::empty(404));
                    };
                    requests.lock().unwrap().push(request.clone());
                    incoming.respond(respond(&request, answer(&request), (1000, 100)))
                });
            }
        });
        model
    }

    /// Takes these turns in order in each conversation, and then says that it has stopped.
    pub fn scripted(turns: Vec<Turn>) -> Self {
        Self::new(move |request| request.pick(&turns))
    }

    /// Takes, in each conversation, the turns of the first script whose marker it has been told.
    pub fn by_marker(scripts: Vec<(&'static str, Vec<Turn>)>) -> Self {
        Self::new(move |request| {
            let text = request.text();
            let script = scripts.iter().find(|(marker, _)| text.contains(marker));
            request.pick(script.map_or(&[], |(_, turns)| turns))
        })
    }

    /// Takes one turn for each request, whatever conversation it is from: for errors, which leave
    /// no trace in one.
    pub fn in_order(turns: Vec<Turn>) -> Self {
        let turns = Mutex::new(turns.into_iter());
        Self::new(move |_| turns.lock().unwrap().next().unwrap_or_else(|| say("I have stopped.")))
    }

    /// Its address.
    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// What it has been asked, in order.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Request {
    fn messages(&self) -> impl Iterator<Item = &Value> {
        self.0["messages"].as_array().into_iter().flatten()
    }

    /// The size of its body, in bytes.
    pub fn size(&self) -> usize {
        self.0.to_string().len()
    }

    /// Its system prompt.
    pub fn system(&self) -> String {
        text_of(&self.0["system"])
    }

    /// The names of the tools that it offers.
    pub fn tools(&self) -> Vec<&str> {
        let names = self.0["tools"].as_array().into_iter().flatten().map(|tool| &tool["name"]);
        names.filter_map(Value::as_str).filter(|name| !name.ends_with("Placeholder")).collect()
    }

    /// The turn of a script that is due.
    pub fn pick(&self, turns: &[Turn]) -> Turn {
        let taken = self.messages().filter(|message| message["role"] == "assistant").count();
        turns.get(taken).cloned().unwrap_or_else(|| say("I have stopped."))
    }

    /// Everything said to the model, by the person, the tools or the hooks.
    pub fn text(&self) -> String {
        self.messages()
            .filter(|message| message["role"] != "assistant")
            .map(|message| text_of(&message["content"]))
            .collect()
    }

    /// The result of each tool call so far.
    pub fn results(&self) -> Vec<ToolResult> {
        let blocks = self.messages().filter_map(|message| message["content"].as_array()).flatten();
        let results = blocks.filter(|block| block["type"] == "tool_result");
        results
            .map(|block| ToolResult {
                is_error: block["is_error"] == true,
                text: text_of(&block["content"]),
            })
            .collect()
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => format!("{text}\n"),
        Value::Array(blocks) => blocks
            .iter()
            .map(|block| text_of(&block["text"]) + &text_of(&block["content"]))
            .collect(),
        _ => String::new(),
    }
}

fn respond(
    request: &Request,
    turn: Turn,
    tokens: (u64, u64),
) -> Response<std::io::Cursor<Vec<u8>>> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
    let text = |words: &str, stop| {
        (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": words }),
            stop,
        )
    };
    let (block, delta, stop) = match turn {
        Turn::Say(words) => text(&words, "end_turn"),
        Turn::Stop(reason) => text("I was about to", reason),
        Turn::Using(input, output, turn) => return respond(request, *turn, (input, output)),
        Turn::Late(delay, turn) => {
            std::thread::sleep(delay);
            return respond(request, *turn, tokens);
        }
        Turn::Error(status, kind, message, headers) => {
            let body = json!({ "type": "error", "error": { "type": kind, "message": message } });
            let mut response = Response::from_data(body.to_string()).with_status_code(status);
            response.add_header(header("content-type", "application/json"));
            headers.iter().for_each(|(name, value)| response.add_header(header(name, value)));
            return response;
        }
        Turn::Call(name, input) => (
            json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
    };
    let usage = json!({ "input_tokens": tokens.0, "output_tokens": tokens.1 });
    let message = json!({ "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": request.0["model"], "content": [], "usage": usage });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    let body: String = events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect();
    Response::from_string(body).with_header(header("content-type", "text/event-stream"))
}

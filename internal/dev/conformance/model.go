package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// finished is the stand-in's only sentence.
const finished = "STANDIN_FINISHED"

// model stands in for the APIs of Anthropic, OpenAI and Google. It makes the planned calls and keeps what it is sent.
type model struct {
	mu       sync.Mutex
	plan     []Call
	received []string
}

// swap starts a new plan, and returns the requests and the unused calls of the last.
func (m *model) swap(plan []Call) (received []string, left []Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	received, left = m.received, m.plan
	m.received, m.plan = nil, plan
	return received, left
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method != http.MethodPost {
		fmt.Fprint(w, `{"data": [], "models": []}`)
		return
	}
	var request struct {
		Model  string
		Stream bool
		Tools  []json.RawMessage
	}
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	route := strings.ToLower(r.URL.Path)
	counting := strings.HasSuffix(route, "tokens")
	// Requests without tools are side jobs, such as finding a title. Codex may list its tools among the input.
	hasTools := len(request.Tools) > 0 || strings.Contains(string(body), `"additional_tools"`)

	m.mu.Lock()
	m.received = append(m.received, string(body))
	a := answer{w: w, id: fmt.Sprint("id_", len(m.received)), model: request.Model, stream: request.Stream}
	if hasTools && !counting && len(m.plan) > 0 {
		a.call, m.plan = &m.plan[0], m.plan[1:]
	}
	m.mu.Unlock()

	switch {
	case counting:
		fmt.Fprint(w, `{"input_tokens": 1, "totalTokens": 1}`)
	case strings.HasSuffix(route, "/messages"):
		a.messages()
	case strings.HasSuffix(route, "/responses"):
		a.responses()
	case strings.HasSuffix(route, "/chat/completions"):
		a.chat()
	case strings.HasSuffix(route, "generatecontent"):
		a.stream = strings.Contains(route, ":stream")
		a.generateContent()
	default:
		http.NotFound(w, r)
	}
}

// An answer is one turn of the model: a call, or else the sentence that ends the session.
type answer struct {
	w         http.ResponseWriter
	id, model string
	stream    bool
	call      *Call
}

func (a answer) events(events ...Object) {
	a.w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(a.w, "event: %s\n", name)
		}
		fmt.Fprintf(a.w, "data: %s\n\n", encode(event))
	}
}

func (a answer) messages() {
	block, delta, stop := Object{"type": "text", "text": ""}, Object{"type": "text_delta", "text": finished}, "end_turn"
	whole := Object{"type": "text", "text": finished}
	if a.call != nil {
		block = Object{"type": "tool_use", "id": a.id, "name": a.call.Tool, "input": Object{}}
		whole = Object{"type": "tool_use", "id": a.id, "name": a.call.Tool, "input": a.call.Args}
		delta, stop = Object{"type": "input_json_delta", "partial_json": encode(a.call.Args)}, "tool_use"
	}
	usage := Object{"input_tokens": 1, "output_tokens": 1}
	message := Object{"type": "message", "id": a.id, "role": "assistant", "model": a.model, "content": []Object{}, "usage": usage}
	if !a.stream {
		message["content"], message["stop_reason"] = []Object{whole}, stop
		fmt.Fprint(a.w, encode(message))
		return
	}
	a.events(
		Object{"type": "message_start", "message": message},
		Object{"type": "content_block_start", "index": 0, "content_block": block},
		Object{"type": "content_block_delta", "index": 0, "delta": delta},
		Object{"type": "content_block_stop", "index": 0},
		Object{"type": "message_delta", "delta": Object{"stop_reason": stop}, "usage": usage},
		Object{"type": "message_stop"})
}

func (a answer) responses() {
	item := Object{"type": "message", "id": a.id, "role": "assistant", "content": []Object{{"type": "output_text", "text": finished}}}
	if a.call != nil {
		item = Object{"type": "function_call", "id": a.id, "call_id": a.id, "name": a.call.Tool, "arguments": encode(a.call.Args)}
	}
	response := Object{"id": a.id, "usage": Object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
	a.events(
		Object{"type": "response.created", "response": response},
		Object{"type": "response.output_item.done", "item": item},
		Object{"type": "response.completed", "response": response})
}

func (a answer) chat() {
	message, stop := Object{"role": "assistant", "content": finished}, "stop"
	if a.call != nil {
		function := Object{"name": a.call.Tool, "arguments": encode(a.call.Args)}
		message = Object{"role": "assistant", "tool_calls": []Object{{"index": 0, "id": a.id, "type": "function", "function": function}}}
		stop = "tool_calls"
	}
	reply := func(kind string, choice Object) Object {
		choice["index"] = 0
		return Object{"object": kind, "id": a.id, "created": 1, "model": a.model, "choices": []Object{choice},
			"usage": Object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
	}
	if !a.stream {
		fmt.Fprint(a.w, encode(reply("chat.completion", Object{"message": message, "finish_reason": stop})))
		return
	}
	a.events(
		reply("chat.completion.chunk", Object{"delta": message, "finish_reason": nil}),
		reply("chat.completion.chunk", Object{"delta": Object{}, "finish_reason": stop}))
	fmt.Fprint(a.w, "data: [DONE]\n\n")
}

func (a answer) generateContent() {
	part := Object{"text": finished}
	if a.call != nil {
		part = Object{"functionCall": Object{"name": a.call.Tool, "args": a.call.Args}}
	}
	reply := Object{
		"candidates":    []Object{{"content": Object{"role": "model", "parts": []Object{part}}, "finishReason": "STOP"}},
		"usageMetadata": Object{"promptTokenCount": 1, "totalTokenCount": 2},
	}
	if a.stream {
		a.events(reply)
	} else {
		fmt.Fprint(a.w, encode(reply))
	}
}

// encode is for values written in this package, which are always JSON.
func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

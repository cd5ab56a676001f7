package acptest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

type agent struct {
	script  Script
	journal journal
	client  *peer

	loggedIn bool
	session  string
	dir      string
	servers  []server
	mcp      *peer // nil until a tool is called
	model    string
	cancel   context.CancelFunc // of the latest prompt
}

type parameters struct {
	SessionID, Cwd, MethodID string
	ConfigID, Value, ModelID string
	ModeID                   string
	MCPServers               []server
}

func (a *agent) handle(m incoming) {
	var p parameters
	check(json.Unmarshal(m.Params, &p))
	switch {
	case m.Method == "session/cancel" && a.cancel != nil:
		a.cancel()
	case m.Method == "session/prompt" && p.SessionID == a.session:
		a.prompt(m.ID)
	case m.ID != nil:
		result, err := a.respond(m.Method, p)
		a.client.answer(m.ID, result, err)
	}
}

func (a *agent) prompt(id json.RawMessage) {
	number := a.journal.count("session/prompt")
	if number > len(a.script.Prompts) {
		a.client.answer(id, nil, &Error{Code: -32603, Message: fmt.Sprintf("the script has no prompt %d", number)})
		return
	}
	var ctx context.Context
	ctx, a.cancel = context.WithCancel(context.Background())
	go func() {
		result, err := (&turn{agent: a, number: number}).play(ctx, a.script.Prompts[number-1])
		a.client.answer(id, result, err)
	}()
}

func (a *agent) respond(method string, p parameters) (any, *Error) {
	switch {
	case method == "initialize":
		return a.initialize()
	case method == "authenticate":
		a.loggedIn = p.MethodID == a.script.Login
		return object{}, nil
	case a.script.Login != "" && !a.loggedIn:
		return nil, &Error{Code: -32000, Message: "Authentication required"}
	case method == "session/new":
		p.SessionID = fmt.Sprintf("session-%d", a.journal.count(method))
		state := a.open(p)
		state["sessionId"] = p.SessionID
		return state, nil
	case method == "session/load" && a.script.Load, method == "session/resume" && a.script.Resume:
		if a.script.RefuseResume {
			return nil, &Error{Code: -32002, Message: "Session not found"}
		}
		state := a.open(p)
		if method == "session/load" {
			a.chunk("agent_message_chunk", "replayed")
		}
		return state, nil
	case p.SessionID != a.session:
		return nil, &Error{Code: -32002, Message: "Session not found"}
	case method == "session/set_config_option" && !a.script.LegacyModels && p.ConfigID == "model":
		err := a.pick(p.Value)
		return a.state(), err
	case method == "session/set_mode" && slices.Contains(a.script.Modes, p.ModeID):
		return object{}, nil
	case method == "session/set_model" && a.script.LegacyModels:
		return object{}, a.pick(p.ModelID)
	}
	return nil, &Error{Code: -32601, Message: "Method not found"}
}

func (a *agent) initialize() (any, *Error) {
	if result, err := (&turn{agent: a}).play(context.Background(), a.script.Start); err != nil {
		return result, err
	}
	sessions, methods := object{}, []object{}
	if a.script.Resume {
		sessions["resume"] = object{}
	}
	if a.script.Login != "" {
		methods = append(methods, object{
			"id": a.script.Login, "name": "Log in", "description": "Run `scripted login` in a terminal",
		})
	}
	return object{
		"protocolVersion": 1, "authMethods": methods,
		"agentCapabilities": object{"loadSession": a.script.Load, "sessionCapabilities": sessions},
	}, nil
}

func (a *agent) open(p parameters) object {
	a.session, a.dir, a.servers = p.SessionID, p.Cwd, p.MCPServers
	if len(a.script.Models) > 0 {
		a.model = a.script.Models[0].Value
	}
	return a.state()
}

func (a *agent) pick(value string) *Error {
	if !slices.ContainsFunc(a.script.Models, func(m Model) bool { return m.Value == value }) {
		return &Error{Code: -32602, Message: "Unknown model"}
	}
	a.model = value
	return nil
}

func (a *agent) state() object {
	var options []object
	for _, m := range a.script.Models {
		option := object{"value": m.Value, "name": m.Name, "description": m.Description}
		switch last := len(options) - 1; {
		case a.script.LegacyModels:
			options = append(options, object{"modelId": m.Value, "name": m.Name, "description": m.Description})
		case m.Group == "":
			options = append(options, option)
		case last >= 0 && options[last]["group"] == m.Group:
			options[last]["options"] = append(options[last]["options"].([]object), option)
		default:
			options = append(options, object{"group": m.Group, "name": m.Group, "options": []object{option}})
		}
	}
	switch {
	case options == nil:
		return object{}
	case a.script.LegacyModels:
		return object{"models": object{"currentModelId": a.model, "availableModels": options}}
	}
	return object{"configOptions": []object{
		{"id": "fast", "name": "Fast", "type": "boolean", "currentValue": false},
		{
			"id": "model", "name": "Model", "category": "model", "type": "select", "currentValue": a.model,
			"options": options,
		},
	}}
}

func (a *agent) update(update any) {
	a.client.notify("session/update", object{"sessionId": a.session, "update": update})
}

func (a *agent) chunk(kind, text string) {
	a.update(object{"sessionUpdate": kind, "content": object{"type": "text", "text": text}})
}

package chat

import (
	"strings"

	"belay/internal/base/text"
	"belay/internal/model/effort"
	"belay/internal/model/transport"
)

// The hosts with a dialect of their own.
const (
	openAI     = "api.openai.com"
	openRouter = "openrouter.ai"
	deepSeek   = "api.deepseek.com"
	mistral    = "api.mistral.ai"
)

// What a server says of something that a request can do without.
const (
	noUsage       = "stream_options"
	noLimit       = "max_tokens"
	noNewLimit    = "max_completion_tokens"
	noMarkers     = "cache_control"
	userAfterTool = "'user' after role 'tool'"
)

var mistralFamily = text.LazyRegexp(`(mi|mini|magi|dev|code)stral|(mix|pix)tral`)

// addOptions writes the fields in which servers differ. Some refuse a field that
// they do not know, so none is sent on a guess.
func (r *request) addOptions(o transport.Opening) {
	if !o.Refused[noUsage] {
		r.Field("stream_options", map[string]bool{"include_usage": true})
	}
	r.addLimit(o)
	r.addEffort(o)
	switch {
	case o.Host == openAI && o.CacheKey != "":
		r.Field("prompt_cache_key", o.CacheKey)
	case o.Host == openRouter && strings.Contains(o.ID, "anthropic/"):
		r.Field("cache_control", map[string]string{"type": "ephemeral"})
	}
}

// addLimit matters because a host's own default can be as low as 4,096 tokens.
func (r *request) addLimit(o transport.Opening) {
	given := o.Fields["max_tokens"] != nil || o.Fields["max_completion_tokens"] != nil
	switch {
	case given, o.OmitLimit, o.MaxOutput == 0:
	case o.Host != openAI && !o.Refused[noLimit]:
		r.Field("max_tokens", o.MaxOutput)
	case !o.Refused[noNewLimit]:
		r.Field("max_completion_tokens", o.MaxOutput)
	}
}

func (r *request) addEffort(o transport.Opening) {
	level := effort.Fit(o.Profile)
	zai := o.Host == "api.z.ai" || o.Host == "open.bigmodel.cn"
	moonshot := strings.HasPrefix(o.Host, "api.moonshot.")
	qwen := strings.HasSuffix(o.Host, ".aliyuncs.com") || strings.Contains(o.Host, ".maas.q")
	switch {
	case level == "":
		return
	case o.Host == openRouter:
		r.Field("reasoning", map[string]string{"effort": level})
		return
	case level == "none" && (zai || moonshot || o.Host == deepSeek):
		r.Field("thinking", map[string]string{"type": "disabled"})
		return
	case zai:
		r.Field("thinking", map[string]string{"type": "enabled"})
	case qwen:
		r.Field("enable_thinking", level != "none")
	}
	// At these hosts only some models have levels, and only the catalogue knows which.
	if switchOnly := (zai || qwen) && (o.Efforts == nil || level == "none"); !switchOnly {
		r.Field("reasoning_effort", level)
	}
}

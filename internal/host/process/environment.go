package process

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// providerKeys are the variables in which model providers expect their keys.
var providerKeys = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "AZURE_OPENAI_API_KEY", "CEREBRAS_API_KEY",
	"DASHSCOPE_API_KEY", "DEEPSEEK_API_KEY", "FIREWORKS_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY",
	"GROQ_API_KEY", "MISTRAL_API_KEY", "MOONSHOT_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY",
	"TOGETHER_API_KEY", "XAI_API_KEY", "ZAI_API_KEY",
}

const (
	agentMarker = "BELAY_AGENT"
	treeMarker  = "BELAY_TREE_" // begins the name of the variable that tells one supervisor's descendants
)

// StartedByAgent reports whether this process descends from a command that a
// Belay started. The command could have removed the mark; only the sandbox
// makes sure.
func StartedByAgent() bool { return os.Getenv(agentMarker) != "" }

// unattended keeps programs from waiting for a person or holding output back.
var unattended = []string{
	agentMarker + "=1", "PYTHONUNBUFFERED=1", "DEBIAN_FRONTEND=noninteractive",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat",
	"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
}

// essentials say who the user is and where things are. They hold no key.
var essentials = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "XDG_CONFIG_HOME", "ZDOTDIR", "DEVELOPER_DIR",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
	"SYSTEMROOT", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "PROGRAMDATA", "TEMP", "TMP",
}

// Environment is a list of NAME=VALUE.
type Environment []string

// Get returns a variable's value, or "".
func (e Environment) Get(name string) string {
	for _, variable := range e {
		if nameOf(variable) == nameOf(name) {
			_, value, _ := strings.Cut(variable, "=")
			return value
		}
	}
	return ""
}

// Environment returns Belay's own environment, made fit for a command.
func (o Options) Environment() Environment {
	secrets := slices.Clone(o.Secrets)
	for _, name := range providerKeys {
		secrets = append(secrets, os.Getenv(name))
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return holdsSecret(variable, secrets) })
	if !o.AsUser {
		env = override(env, unattended...)
	}
	// A program started from the desktop has no TERM. Some suites fail without
	// one, and others with "dumb".
	if os.Getenv("TERM") == "" && runtime.GOOS != "windows" {
		env = override(env, "TERM=xterm-256color")
	}
	// On Windows, Python writes to a pipe in the old code page, and fails on a ✓.
	if runtime.GOOS == "windows" && os.Getenv("PYTHONUTF8") == "" && os.Getenv("PYTHONIOENCODING") == "" {
		env = override(env, "PYTHONIOENCODING=utf-8")
	}
	env = override(withLogin(env), agentMarker+"=1")
	for _, variable := range o.Env {
		env = override(env, variable)
	}
	return override(env, "PWD="+o.Dir)
}

// bareEnvironment is for the children that Belay starts on its own account,
// which need little and may start before the keys are known.
func bareEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.Contains(essentials, nameOf(variable))
	})
	return override(override(env, unattended...), "TERM=dumb")
}

// shortestKey is the length below which a value may match by accident: local
// servers are given keys such as "x" or "none".
const shortestKey = 8

func holdsSecret(variable string, secrets []string) bool {
	name := nameOf(variable)
	if slices.Contains(essentials, name) {
		return false
	}
	_, value, _ := strings.Cut(variable, "=")
	return slices.Contains(providerKeys, name) || slices.ContainsFunc(secrets, func(secret string) bool {
		if len(secret) >= shortestKey {
			return strings.Contains(value, secret)
		}
		return secret != "" && value == secret && namesCredential(name)
	})
}

func namesCredential(name string) bool {
	return slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET"}, func(word string) bool {
		return strings.Contains(strings.ToUpper(name), word)
	})
}

// override returns env with the given variables set.
func override(env []string, variables ...string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(old string) bool {
		return slices.ContainsFunc(variables, func(v string) bool { return nameOf(v) == nameOf(old) })
	})
	return append(kept, variables...)
}

func nameOf(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

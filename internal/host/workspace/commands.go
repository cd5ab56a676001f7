package workspace

import (
	"os"
	"slices"
	"strings"
)

// UsualCommands returns how the everyday commands of the project in dir begin. It runs nothing.
func UsualCommands(dir string) []string {
	p := project(dir)
	commands := []string{"git status", "git diff", "git log", "git show", "ls"}
	if p.has("go.mod") {
		commands = append(commands, "go test", "go build", "go vet", "go mod tidy", "gofmt")
	}
	if p.has("package.json") {
		runner := p.nodeRunner()
		commands = append(commands, runner+" test", runner+" run", runner+" install")
	}
	if p.has("Cargo.toml") {
		commands = append(commands, "cargo test", "cargo build", "cargo check", "cargo clippy", "cargo fmt")
	}
	if p.has("pyproject.toml", "setup.py", "requirements.txt") {
		runner := p.pythonRunner()
		commands = append(commands, runner+"pytest", runner+"python -m pytest", runner+"ruff", runner+"mypy")
	}
	if p.has("pom.xml") {
		commands = append(commands, "mvn test", "mvn compile", "mvn verify")
	}
	if p.has("gradlew") {
		commands = append(commands, "./gradlew test", "./gradlew build")
	}
	if p.hasDotNetProject() {
		commands = append(commands, "dotnet test", "dotnet build")
	}
	return append(commands, p.makeChecks()...)
}

func (p project) hasDotNetProject() bool {
	entries, _ := os.ReadDir(string(p)) // then nothing is proposed
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return strings.HasSuffix(e.Name(), ".sln") || strings.HasSuffix(e.Name(), ".csproj")
	})
}

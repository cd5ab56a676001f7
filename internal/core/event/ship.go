package event

import "belay/internal/core/goal"

// Shipment says that a session's work is on a branch of the user's repository.
type Shipment struct {
	payload
	Branch     string `json:"branch"`
	Commit     string `json:"commit"`
	Base       string `json:"base" doc:"The branch that it is meant for. Empty if the work began on none."`
	BaseCommit string `json:"base_commit"`
	Behind     bool   `json:"behind,omitempty" doc:"The base has moved on, and the branch stays where it is, since the user has committed to it."`

	Verdict     goal.Verdict `json:"verdict" enum:"proven,unproven" doc:"Of the files on the branch."`
	Reason      *goal.Reason `json:"reason,omitempty"`
	ProvedAgain bool         `json:"proved_again,omitempty" doc:"Its files are not those that the goal ended with, so the checks ran on them."`
	Revision    int          `json:"goal_revision"`

	Changed int      `json:"changed" doc:"How many files differ from the base."`
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
	Notes   []string `json:"notes,omitempty" doc:"What was left out, and the like."`

	Message     string `json:"message,omitempty" doc:"Of the last commit, if Belay made that one."`
	Provisional bool   `json:"provisional,omitempty" doc:"It was made unattended, without the user's hooks or signature. Shipping makes it again."`
	Pushed      string `json:"pushed,omitempty" doc:"The commit that was last pushed."`
	URL         string `json:"url,omitempty" doc:"The pull request, or else where to open one."`
	PullRequest bool   `json:"pull_request,omitempty" doc:"The URL is that of one."`

	Work      string `json:"work_snapshot" doc:"The session's files at that moment."`
	Without   string `json:"without_snapshot,omitempty" doc:"The same, without its work."`
	Files     string `json:"files_snapshot" doc:"The branch's."`
	AgentHead string `json:"agent_head,omitempty" doc:"The last of the agent's own commits."`
}

// Attempt says that a session is one of several that work on the same goal apart.
type Attempt struct {
	payload
	Sessions []string `json:"sessions" doc:"All of them, in order."`

	// The rest is set once they have been compared.
	Compared    bool   `json:"compared,omitempty"`
	Recommended string `json:"recommended,omitempty"`
	Taken       string `json:"taken,omitempty"`
	Passes      int    `json:"passes" doc:"How many of all attempts' new tests this one's code passes."`
	Tests       int    `json:"tests" doc:"How many there are."`
}

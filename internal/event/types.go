package event

// The stored name of each payload.

func (SessionStart) Type() Type   { return "session/start" }
func (RunStart) Type() Type       { return "run/start" }
func (RunStop) Type() Type        { return "run/stop" }
func (RunEnd) Type() Type         { return "run/end" }
func (TurnStart) Type() Type      { return "turn/start" }
func (TurnEnd) Type() Type        { return "turn/end" }
func (MessageQueued) Type() Type  { return "message/queued" }
func (UserMessage) Type() Type    { return "message/user" }
func (Notice) Type() Type         { return "message/notice" }
func (ModelReply) Type() Type     { return "model/reply" }
func (ModelRetry) Type() Type     { return "model/retry" }
func (ToolResult) Type() Type     { return "tool/result" }
func (Plan) Type() Type           { return "plan/change" }
func (QuestionChange) Type() Type { return "question/change" }
func (GoalChange) Type() Type     { return "goal/change" }
func (Report) Type() Type         { return "goal/report" }
func (ChecksStart) Type() Type    { return "checks/start" }
func (ChecksEnd) Type() Type      { return "checks/end" }
func (Pin) Type() Type            { return "instructions/pin" }
func (Drift) Type() Type          { return "instructions/drift" }
func (PrefixStart) Type() Type    { return "context/prefix" }
func (ContextSent) Type() Type    { return "context/sent" }
func (Snapshot) Type() Type       { return "files/snapshot" }
func (SnapshotFailed) Type() Type { return "files/unrecorded" }
func (Restore) Type() Type        { return "files/restore" }
func (Worktree) Type() Type       { return "worktree/change" }
func (SetupEnd) Type() Type       { return "worktree/setup" }
func (Checkpoint) Type() Type     { return "checkpoint/save" }
func (Branch) Type() Type         { return "session/branch" }
func (Baseline) Type() Type       { return "goal/baseline" }
func (Evaluation) Type() Type     { return "goal/evaluation" }
func (Unready) Type() Type        { return "goal/unready" }
func (Legacy) Type() Type         { return "goal/legacy" }
func (ChecksAsked) Type() Type    { return "checks/asked" }
func (Wait) Type() Type           { return "wait/start" }
func (WaitEnd) Type() Type        { return "wait/end" }

func init() {
	register[SessionStart]()
	register[RunStart]()
	register[RunStop]()
	register[RunEnd]()
	register[TurnStart]()
	register[TurnEnd]()
	register[MessageQueued]()
	register[UserMessage]()
	register[Notice]()
	register[ModelReply]()
	register[ModelRetry]()
	register[ToolResult]()
	register[Plan]()
	register[QuestionChange]()
	register[GoalChange]()
	register[Report]()
	register[ChecksStart]()
	register[ChecksEnd]()
	register[Pin]()
	register[Drift]()
	register[PrefixStart]()
	register[ContextSent]()
	register[Snapshot]()
	register[SnapshotFailed]()
	register[Restore]()
	register[Worktree]()
	register[SetupEnd]()
	register[Checkpoint]()
	register[Branch]()
	register[Baseline]()
	register[Evaluation]()
	register[Unready]()
	register[Legacy]()
	register[ChecksAsked]()
	register[Wait]()
	register[WaitEnd]()
}

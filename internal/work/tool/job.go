package tool

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"belay/internal/base/markdown"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/host/process"
)

var jobTool = define[job](Descriptor{
	Name: "job", Effect: permission.Note, maxOutput: maxCommandBytes,
	Description: "Get the new output and the state of a background job, or stop it.",
	enum:        enumOf(jobOutput, jobStop),
})

const (
	maxRunningJobs = 8
	maxKnownJobs   = 32
)

type jobAction string

const (
	jobOutput jobAction = "output"
	jobStop   jobAction = "stop"
)

type job struct {
	ID     jobID     `json:"id"`
	Action jobAction `json:"action"`
}

func (j job) subject() string { return string(j.Action) + " " + string(j.ID) }

func (j job) prepare(b *Box, _ Session) (Action, error) {
	if j.Action != jobOutput && j.Action != jobStop {
		return Action{}, fmt.Errorf("action must be output or stop, not %q", j.Action)
	}
	return act(func(context.Context) (event.Receipt, error) { return j.run(b) }), nil
}

func (j job) run(b *Box) (event.Receipt, error) {
	p := b.jobs.find(j.ID)
	var state string
	var failed bool
	switch {
	case p == nil:
		return event.Receipt{}, noJob(j.ID)
	case !p.Running():
		state, failed = fmt.Sprintf("has ended with exit code %d", p.Wait()), p.Wait() != 0
	case j.Action == jobStop:
		p.Stop()
		state = "was stopped"
	default:
		state = "is running"
	}
	receipt := event.Receipt{Outcome: event.OK}
	if state != "is running" {
		b.jobs.markTold(j.ID)
		receipt.EndedJob = string(j.ID)
	}
	// The output is taken after the state, so that an ended job's is complete.
	output := b.secrets.RedactFresh(p.Output())
	receipt.Output = commandReport(b.shell, output, fmt.Sprintf("[%s %s.]", j.ID, state), failed)
	return receipt, nil
}

func noJob(id jobID) error {
	return fmt.Errorf("there is no job %q. Jobs end when the session stops; start it again if you need it", id)
}

// A jobID is random, so that one from before a restart names no new job.
type jobID string

const jobPrefix = "job-"

// IsJob reports whether an id is a job's, and not a subagent's.
func IsJob(id string) bool { return strings.HasPrefix(id, jobPrefix) }

// jobs are a session's background commands, oldest first.
type jobs struct {
	mu    sync.Mutex
	known []backgroundJob
}

type backgroundJob struct {
	id      jobID
	command string
	told    bool // the model has heard of its end
	*process.Process
}

func (j *jobs) start(launcher *process.Launcher, command string) (jobID, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if running := j.runningIDs(); len(running) >= maxRunningJobs {
		return "", fmt.Errorf("%d jobs are running, which is the limit. Stop one of %s", len(running),
			strings.Join(running, ", "))
	}
	p, err := launcher.Start(command)
	if err != nil {
		return "", err
	}
	if len(j.known) == maxKnownJobs {
		oldestEnded := slices.IndexFunc(j.known, func(b backgroundJob) bool { return !b.Running() })
		j.known = slices.Delete(j.known, oldestEnded, oldestEnded+1)
	}
	id := jobID(jobPrefix + strings.ToLower(rand.Text()[:6]))
	j.known = append(j.known, backgroundJob{id: id, command: command, Process: p})
	return id, nil
}

func (j *jobs) find(id jobID) *process.Process {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, b := range j.known {
		if b.id == id {
			return b.Process
		}
	}
	return nil
}

// serve reports whether a port is that of the running jobs, or is free while they start.
func (j *jobs) serve(port int) bool {
	j.mu.Lock()
	var running []*process.Process
	for _, b := range j.known {
		if b.Running() {
			running = append(running, b.Process)
		}
	}
	j.mu.Unlock()
	if running == nil {
		return false
	}
	anyone, onlyJobs := process.Listening(port, running)
	return onlyJobs || !anyone
}

func (j *jobs) running() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.runningIDs())
}

// runningIDs needs the lock held.
func (j *jobs) runningIDs() []string {
	var ids []string
	for _, b := range j.known {
		if b.Running() {
			ids = append(ids, string(b.id))
		}
	}
	return ids
}

func (j *jobs) markTold(id jobID) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i := range j.known {
		j.known[i].told = j.known[i].told || j.known[i].id == id
	}
}

// EndedJobs returns, once each, the jobs that have ended unseen, other than one
// that is being waited for. Each text has about room bytes at most.
func (b *Box) EndedJobs(except string, room int) (results []event.Result) {
	b.jobs.mu.Lock()
	known := slices.Clone(b.jobs.known)
	b.jobs.mu.Unlock()
	for _, j := range known {
		if j.told || j.Running() || string(j.id) == except {
			continue
		}
		b.jobs.markTold(j.id)
		output, code := b.secrets.RedactFresh(j.Output()), j.Wait()
		command, _, _ := strings.Cut(strings.TrimSpace(j.command), "\n")
		result := event.Result{
			Of: string(j.id), Level: event.Noted,
			Title: fmt.Sprintf("The job `%.80s` ended with exit code %d", command, code),
			Text:  fmt.Sprintf("[%s, `%.80s`, has ended with exit code %d.]", j.id, command, code),
		}
		if printed := b.secrets.Redact(commandReport(b.shell, output, "", code != 0)); printed != "" {
			result.Text += " It printed:\n" + markdown.Block("", b.shorten(printed, min(room, maxCommandBytes)))
		}
		result.Text = b.secrets.Redact(result.Text)
		if code != 0 {
			result.Level = event.Attention
		} else if strings.TrimSpace(output) == "" {
			result.Level = event.Quiet
		}
		results = append(results, result)
	}
	return results
}

// KnowsJob reports whether a job was started with these tools, and not before a stop or a crash.
func (b *Box) KnowsJob(id string) bool { return b.jobs.find(jobID(id)) != nil }

// HasUnreportedJobs reports whether the model has yet to hear of the end of any job.
func (b *Box) HasUnreportedJobs() bool {
	b.jobs.mu.Lock()
	defer b.jobs.mu.Unlock()
	return slices.ContainsFunc(b.jobs.known, func(j backgroundJob) bool { return !j.told })
}

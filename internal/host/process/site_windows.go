package process

import (
	"errors"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"belay/internal/host/sandbox"
)

// detached keeps a child from opening a console window.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

// A site is where commands run: an environment.
type site struct {
	env []string
}

func newSite(env []string, policy *sandbox.Policy) (*site, error) {
	if policy != nil {
		return nil, sandbox.Available()
	}
	return &site{env: env}, nil
}

func (*site) close() {}

func (s *site) spawn(o order) (*tree, error) {
	cmd := &exec.Cmd{Path: o.Argv[0], Args: o.Argv, Dir: o.Dir, Env: override(s.env, o.Env...), SysProcAttr: detached()}
	systemShell().deliver(cmd)
	if isBatch(cmd.Path) {
		line, err := batchLine(cmdPath(), o.Argv)
		if err != nil {
			return nil, err
		}
		cmd.Path, cmd.SysProcAttr.CmdLine = cmdPath(), line
	}
	input, output, errorOutput := o.streams(nil)
	cmd.Stdout, cmd.Stderr = output, errorOutput
	if input != nil {
		cmd.Stdin = input
	}
	// It must not run, and start others, before it is in the job.
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	job, err := newJob()
	if err != nil {
		return nil, err
	}
	t := &tree{cmd: cmd, job: job}
	if err := cmd.Start(); err != nil {
		t.kill()
		return nil, err
	}
	if err := resumeIn(job, cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
		t.wait()
		return nil, err
	}
	return t, nil
}

// newJob makes a job whose processes die with its handle, and so with Belay.
func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinner runtime.Pinner // the call takes a bare address
	pinner.Pin(&limits)
	defer pinner.Unpin()
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

// ntResumeProcess needs no thread handle, which os/exec does not keep.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func resumeIn(job windows.Handle, pid int) error {
	process, err := windows.OpenProcess(
		windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// A tree is a running command with its descendants.
type tree struct {
	cmd    *exec.Cmd
	job    windows.Handle
	killed sync.Once
}

func (t *tree) kill() {
	t.killed.Do(func() {
		_ = windows.TerminateJobObject(t.job, exitKilled) // closing kills too, but with exit code 0
		_ = windows.CloseHandle(t.job)
	})
}

// wait returns the exit code once the command has ended, and kills the rest.
func (t *tree) wait() int {
	_ = t.cmd.Wait() // the exit code says it all
	t.kill()
	return t.cmd.ProcessState.ExitCode()
}

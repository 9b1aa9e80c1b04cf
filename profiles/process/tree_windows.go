package process

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// os/exec closes the handle of a child's thread, which ResumeThread would need.
var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// A group is a job object. It lets no process break away, since the shell of Git
// for Windows would then take each of its children out.
type group struct {
	mu  sync.Mutex
	job windows.Handle // zero once released
}

func (g *group) start(cmd *exec.Cmd, contained bool) (err error) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err := wrapBatch(cmd); err != nil {
		return err
	}
	if g.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return os.NewSyscallError("CreateJobObject", err)
	}
	defer func() {
		if err != nil {
			g.release()
		}
	}()
	if contained {
		if err := g.killOnClose(); err != nil {
			return err
		}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var admitErr error
	err = cmd.Process.WithHandle(func(handle uintptr) { admitErr = g.admit(windows.Handle(handle)) })
	if err = errors.Join(err, admitErr); err != nil {
		_ = cmd.Process.Kill() // it has run nothing
		_ = cmd.Wait()
	}
	return err
}

// killOnClose has the job end with its last handle, and so with this process.
func (g *group) killOnClose() error {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pin runtime.Pinner // the call takes a bare address
	pin.Pin(limits)
	defer pin.Unpin()
	_, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	return os.NewSyscallError("SetInformationJobObject", err)
}

// admit puts a suspended process in the job, and lets it run.
func (g *group) admit(child windows.Handle) error {
	if err := windows.AssignProcessToJobObject(g.job, child); err != nil {
		return os.NewSyscallError("AssignProcessToJobObject", err)
	}
	if status, _, _ := resumeProcess.Call(uintptr(child)); status != 0 {
		return fmt.Errorf("NtResumeProcess: %w", windows.NTStatus(status))
	}
	return nil
}

func (g *group) kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.job != 0 {
		_ = windows.TerminateJobObject(g.job, 1) // our own handle has the right
	}
}

func (g *group) release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.job != 0 {
		_ = windows.CloseHandle(g.job)
		g.job = 0
	}
}

// detachments first tries to leave the job that a harness may end with its hook.
// A console of its own keeps the program from ending with the user's.
func detachments() []*syscall.SysProcAttr {
	const apart = windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
	return []*syscall.SysProcAttr{{CreationFlags: apart | windows.CREATE_BREAKAWAY_FROM_JOB}, {CreationFlags: apart}}
}

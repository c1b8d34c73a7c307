// The functions that probes and mutants call. An overlay adds this file to each changed package.
// Its imports have aliases, because the package may declare any ordinary name.
// The events are described in gate/execution/evidence/trace_log.py.

package PACKAGE_NAME

import (
	scoregateFmt "fmt"
	scoregateOS "os"
	scoregateReflect "reflect"
	scoregateRuntime "runtime"
	scoregateStrings "strings"
	scoregateSync "sync"
	scoregateAtomic "sync/atomic"
	scoregateTime "time"
	scoregateUnsafe "unsafe"
)

// Each hit walks the stack. A statement with more hits is attributed to all tests of the package.
const scoregateMaxHits = 5000

// Listing the running tests dumps every goroutine's stack, which takes about 10 ms for each MB.
const scoregateMaxDumpedBytes = 32 << 20

const scoregateCPUCheckInterval = 100 * scoregateTime.Millisecond

const (
	scoregateWithoutEffect = 1 // a mutant was executed, but has not changed a value yet
	scoregateComplete      = 2
)

type scoregateHitKey struct {
	number int
	caller uintptr
}

var (
	scoregateLock      scoregateSync.Mutex
	scoregateHitCounts = map[int]int{}
	scoregateSeenHits  = map[scoregateHitKey]bool{}
	scoregateSeenLines = map[string]bool{}

	// What each statement has logged. It is read without the lock, which would slow a hot loop.
	scoregateStates [STATEMENT_COUNT]int32

	scoregateDump        [1 << 20]byte
	scoregateDumpedBytes int

	// These are read before a test can change them.
	scoregateSuite, _     = scoregateOS.Getwd()
	scoregateDirectory    = scoregateOS.Getenv("SCOREGATE_TRACE")
	scoregateIsTestBinary = scoregateStrings.HasSuffix(scoregateOS.Args[0], ".test")
	scoregateActive       = scoregateReadActiveMutants()
)

func scoregateHit(number int) {
	if scoregateAtomic.LoadInt32(&scoregateStates[number]) != scoregateComplete {
		scoregateRecordHit(number)
	}
}

func scoregateRecordHit(number int) {
	scoregateLock.Lock()
	defer scoregateLock.Unlock()
	scoregateHitCounts[number]++
	if scoregateHitCounts[number] >= scoregateMaxHits {
		scoregateAtomic.StoreInt32(&scoregateStates[number], scoregateComplete)
		scoregateLogHit(number, "")
		return
	}
	var stack [256]uintptr
	depth := scoregateRuntime.Callers(0, stack[:])
	// A test's goroutine starts with runtime.goexit, testing.tRunner and then the test.
	key := scoregateHitKey{number, stack[depth-3]}
	if scoregateSeenHits[key] {
		return
	}
	name, isInTest := scoregateFindTest(append([]uintptr(nil), stack[depth-3:depth]...))
	if name == "" && isInTest {
		// Another test may start the same function as a goroutine, so the key is not recorded.
		if names := scoregateListRunningTests(); len(names) > 0 {
			for _, name := range names {
				scoregateLogHit(number, name)
			}
			return
		}
	}
	scoregateSeenHits[key] = true
	if isInTest {
		scoregateLogHit(number, name)
	} else {
		scoregateWrite(scoregateFmt.Sprintf(`["hit", null, [%d]]`, number))
	}
}

// scoregateLogHit attributes the statement to all tests of the package if name is empty.
func scoregateLogHit(number int, name string) {
	test := "null"
	if scoregateIsTestBinary {
		test = scoregateFmt.Sprintf("[%q, %q]", scoregateSuite, name)
	}
	scoregateWrite(scoregateFmt.Sprintf(`["hit", %s, [%d]]`, test, number))
}

// scoregateFindTest takes the outermost frames of a goroutine.
func scoregateFindTest(stack []uintptr) (name string, isInTest bool) {
	isInTest = scoregateIsTestBinary
	for frames, hasMore := scoregateRuntime.CallersFrames(stack), true; hasMore; {
		var frame scoregateRuntime.Frame
		frame, hasMore = frames.Next()
		if test := scoregateGetTestName(frame.Function, frame.File); test != "" {
			name = test
		}
		isInTest = isInTest && frame.Function != "runtime.main"
	}
	return name, isInTest
}

// scoregateListRunningTests finds the tests that may have caused a hit in a goroutine such as an
// HTTP handler's. It returns nil if it cannot name them all.
func scoregateListRunningTests() (names []string) {
	if scoregateDumpedBytes >= scoregateMaxDumpedBytes {
		return nil
	}
	size := scoregateRuntime.Stack(scoregateDump[:], true)
	scoregateDumpedBytes += size
	if size == len(scoregateDump) {
		return nil
	}
	for _, goroutine := range scoregateStrings.Split(string(scoregateDump[:size]), "\n\n") {
		end := scoregateStrings.Index(goroutine, "\ntesting.tRunner(")
		isPaused := scoregateStrings.Contains(goroutine, "\ntesting.(*T).Parallel(")
		if end < 0 || isPaused || scoregateStrings.Contains(goroutine, "\nmain.main(") {
			continue
		}
		// A frame is two lines: the function with its arguments, and its location.
		lines := scoregateStrings.Split("\n"+goroutine[:end], "\n")
		function := scoregateStrings.Split(lines[len(lines)-2], "(")[0]
		file := scoregateStrings.Split(lines[len(lines)-1], ":")[0]
		name := scoregateGetTestName(function, file)
		if name == "" {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// scoregateGetTestName returns "" unless function is a test, or a function literal inside one.
func scoregateGetTestName(function, file string) string {
	qualifiedName := function[scoregateStrings.LastIndex(function, "/")+1:]
	parts := append(scoregateStrings.Split(qualifiedName, "."), "")
	if scoregateStrings.HasSuffix(file, "_test.go") && scoregateStrings.HasPrefix(parts[1], "Test") {
		return parts[1]
	}
	return ""
}

func scoregateReadActiveMutants() (isActive [STATEMENT_COUNT]bool) {
	if directory, err := scoregateOS.Open(TRACE_DIRECTORY); err == nil {
		defer directory.Close()
		names, _ := directory.Readdirnames(0)
		for _, name := range names {
			var number int
			_, err := scoregateFmt.Sscanf(name, "mutant-%d.marker", &number)
			if err == nil && number < len(isActive) {
				isActive[number] = true
			}
		}
	}
	return isActive
}

// scoregateMark returns whether the mutant is active, and if so, logs its execution.
func scoregateMark(number int, variant string) bool {
	if !scoregateActive[number] {
		return false
	}
	state := int32(scoregateComplete)
	if variant == "" {
		state = scoregateWithoutEffect
	}
	if scoregateAtomic.LoadInt32(&scoregateStates[number]) < state {
		scoregateLock.Lock()
		defer scoregateLock.Unlock()
		scoregateWrite(scoregateFmt.Sprintf(`["mutant", %d, %q]`, number, variant))
		scoregateAtomic.StoreInt32(&scoregateStates[number], state)
	}
	return true
}

// A loop need not contain the mutant that makes it endless, so a timer enforces `cpuLimit`.
// Unlike a goroutine, it does not fail a test that looks for leaks.
var _ = scoregateStartCPUTimer()

func scoregateStartCPUTimer() *scoregateTime.Timer {
	config, _ := scoregateOS.ReadFile(scoregateDirectory + "/hook-config.json")
	var limit float64
	if parts := scoregateStrings.Split(string(config), `"cpuLimit":`); len(parts) > 1 {
		scoregateFmt.Sscan(parts[1], &limit)
	}
	if limit == 0 {
		return nil
	}
	// Parallel tests use several seconds of CPU time each second, so `limit` must also elapse.
	delay := scoregateTime.Duration(limit * float64(scoregateTime.Second))
	return scoregateTime.AfterFunc(delay, func() { scoregateCheckCPULimit(limit) })
}

// scoregateCheckCPULimit tells the gate to stop the trial once it has used `limit` seconds.
// It reads /proc, because `syscall.Getrusage` does not compile for every platform.
func scoregateCheckCPULimit(limit float64) {
	stat, _ := scoregateOS.ReadFile("/proc/self/stat")
	fields := scoregateStrings.Fields(string(stat[scoregateStrings.LastIndex(string(stat), ")")+1:]))
	const userTicksIndex, ticksPerSecond = 11, 100
	if len(fields) <= userTicksIndex {
		return
	}
	var userTicks float64
	scoregateFmt.Sscan(fields[userTicksIndex], &userTicks)
	if userTicks/ticksPerSecond > limit {
		scoregateOS.WriteFile(scoregateDirectory+"/endless-loop.marker", nil, 0600)
	} else {
		scoregateTime.AfterFunc(scoregateCPUCheckInterval, func() { scoregateCheckCPULimit(limit) })
	}
}

// The variants are the keys of `variants` in gate/ecosystems/go/statements.py.
func scoregateAlter(number int, original interface{}) {
	// Copying the words hides the pointer from escape analysis. Otherwise the value would move to
	// the heap, even while the mutant is inactive, and fail a test that counts allocations.
	var pointer interface{}
	*(*[2]uintptr)(scoregateUnsafe.Pointer(&pointer)) = *(*[2]uintptr)(scoregateUnsafe.Pointer(&original))
	value, variant := scoregateReflect.ValueOf(pointer).Elem(), "number"
	_, isError := pointer.(*error)
	switch kind := value.Kind(); {
	case kind == scoregateReflect.Bool:
		value.SetBool(!value.Bool())
		variant = "boolean"
	case scoregateReflect.Int <= kind && kind <= scoregateReflect.Int64:
		value.SetInt(value.Int() + 1)
	case scoregateReflect.Uint <= kind && kind <= scoregateReflect.Uint64:
		value.SetUint(value.Uint() + 1)
	case (kind == scoregateReflect.Float32 || kind == scoregateReflect.Float64) && value.Float()+1 > value.Float():
		value.SetFloat(value.Float() + 1)
	case kind == scoregateReflect.String && value.String() != "X":
		value.SetString("X")
		variant = "string"
	case (kind == scoregateReflect.Slice || kind == scoregateReflect.Map) && value.Len() > 0, isError && !value.IsNil():
		value.Set(scoregateReflect.Zero(value.Type()))
		variant = "nil"
	default:
		variant = ""
	}
	scoregateMark(number, variant)
}

func scoregateWrite(line string) {
	if scoregateSeenLines[line] {
		return
	}
	scoregateSeenLines[line] = true
	directory := scoregateDirectory
	if directory == "" { // a child process with a cleared environment
		directory = TRACE_DIRECTORY
	}
	path := scoregateFmt.Sprintf("%s/trace-%d.log", directory, scoregateOS.Getpid())
	if file, err := scoregateOS.OpenFile(path, scoregateOS.O_WRONLY|scoregateOS.O_CREATE|scoregateOS.O_APPEND, 0600); err == nil {
		file.WriteString(line + "\n")
		file.Close()
	}
}

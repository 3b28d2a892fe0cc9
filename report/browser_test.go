package report

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// inspector opens each page in a frame, and writes a line on what is wrong with it, or "ok".
const inspector = `<!DOCTYPE html><link rel="icon" href="data:,"><pre id="verdicts"></pre><script>
function inspect(frame) {
  const page = frame.contentDocument, faults = [], box = element => element.getBoundingClientRect();
  for (const details of page.querySelectorAll("details")) details.open = true;
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) faults.push("scrolls sideways");
  if (page.querySelector("script, #hit")) faults.push("has markup from the data");
  if (frame.contentWindow.performance.getEntriesByType("resource").length) faults.push("loads a resource");
  if (!page.querySelector("svg")) faults.push("has no plot");
  for (const plot of page.querySelectorAll("svg")) {
    if (box(plot).width < 260 || box(plot).height < 120) faults.push("has a small plot");
    for (const text of plot.querySelectorAll("text")) {
      const [inner, outer] = [box(text), box(plot)];
      if (inner.left < outer.left - 2 || inner.right > outer.right + 2 || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2) faults.push("cuts off " + text.textContent);
    }
  }
  verdicts.append(frame.name + ": " + (faults.join(", ") || "ok") + "\n");
}
</script>`

func TestPagesInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	pages := map[string]string{"/hostile": pageOf(hostileReport()), "/": inspector}
	for name, model := range storedModels() {
		pages["/"+name] = pageOf(withRows(name, model, 30))
	}
	var wanted []string
	for path := range pages {
		for _, width := range []int{360, 1280} {
			if name := fmt.Sprint(path, " at ", width); path != "/" {
				pages["/"] += fmt.Sprintf(`<iframe src="%s" name="%s" width="%d" onload="inspect(this)"></iframe>`, path, name, width)
				wanted = append(wanted, name+": ok\n")
			}
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		page, ok := pages[request.URL.Path]
		if !ok {
			t.Errorf("a page asked for %s", request.URL)
		}
		_, _ = io.WriteString(w, page) // the verdicts show a page that did not arrive
	}))
	defer server.Close()

	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 { // Chromium does not start as root with its sandbox
		flags = append(flags, "--no-sandbox")
	}
	limit, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	document, err := exec.CommandContext(limit, chromium, append(flags, server.URL)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	verdicts, _, _ := strings.Cut(html.UnescapeString(string(document)), "</pre>")
	wantIn(t, verdicts, wanted...)
}

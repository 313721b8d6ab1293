// A worker's timer keeps its pace while the tab is hidden. It ticks only when asked,
// so that ticks cannot pile up behind a slow frame.
const INTERVAL_MS = 4;

self.onmessage = () => setTimeout(() => self.postMessage(0), INTERVAL_MS);

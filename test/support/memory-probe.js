// Preloaded into the product's processes: on SIGUSR2 it collects garbage and prints what is left.
process.on('SIGUSR2', () => {
  globalThis.gc()
  // Buffers are released a moment after their collection.
  setTimeout(() => {
    globalThis.gc()
    const { heapUsed, external, rss } = process.memoryUsage()
    console.error(`memory ${JSON.stringify({ live: heapUsed + external, rss })}`)
  }, 50)
})

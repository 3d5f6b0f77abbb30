// What the Node.js probes share: it runs each check on a connection of its own, so that one that hangs or crashes costs no other.
'use strict';

module.exports = async function runChecks(client, connect, close, checks) {
  let failed = 0;
  for (const [name, body] of Object.entries(checks)) {
    let timer, crash, c;
    const trouble = new Promise((_, reject) => {
      crash = reject;
      timer = setTimeout(reject, 20000, new Error('no answer in 20 s'));
    });
    process.removeAllListeners('uncaughtException').on('uncaughtException', crash);
    try {
      await Promise.race([connect().then((opened) => body(c = opened.on('error', crash))), trouble]);
      console.log(`ok ${client}.${name}`);
    } catch (e) {
      failed++;
      console.log(`FAIL ${client}.${name}: ${String(e.message).replace(/\s+/g, ' ').slice(0, 700)}`);
    }
    clearTimeout(timer);
    if (c) await close(c);
  }
  console.log(`${Object.keys(checks).length - failed} passed, ${failed} failed`);
  process.exit(failed ? 1 : 0);
};

// run.js IMAGE [--fast] [--count] [--disk FILE] [--gdb] [--usb] [--wire] [--drop N]
//        [--memory-socket PATH]
//
// Standard input and output are UART0, or with --usb the USB port; --fast changes nothing, since
// the UART takes no time. --wire runs it at 115200 baud with no flow control, as on the board, and
// --drop N also loses input byte N. RVBOX_GPIO_LOG names a file for pin changes.
'use strict';

const path = require('path');
const { parseArgs } = require('util');
const { Board } = require('./board');
const { HeldUart, WireUart, UsbLine } = require('./serial');

const BATCH = 1000; // instructions between looks at the timer and the line
const TURN_MS = 5; // between looks at standard input
const LONGEST_SLEEP_MS = 1000;

function readOptions() {
  const flag = { type: 'boolean' }, value = { type: 'string' };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      fast: flag, count: flag, disk: value, gdb: flag, usb: flag, wire: flag, drop: value,
      'memory-socket': value,
    },
  });
  if (positionals.length !== 1) throw new Error('expected one IMAGE');
  const wire = values.wire || values.drop !== undefined;
  return { ...values, wire, image: positionals[0].replace(/\.elf$/, '.uf2') };
}

class Runner {
  output = [];
  alarm = null;
  asleepSince = null;

  constructor(options) {
    const countCycles = options.count || options.wire;
    this.board = new Board(options.image, { disk: options.disk, countCycles });
    this.board.wirePins(process.env.RVBOX_GPIO_LOG);
    if (!options.wire) this.board.tellFirmwareThatInputWaits();
    const Line = options.usb ? UsbLine : options.wire ? WireUart : HeldUart;
    this.line = new Line(this.board, (byte) => this.output.push(byte), Number(options.drop));
  }

  flush() {
    if (this.output.length) process.stdout.write(Buffer.from(this.output.splice(0)));
    if (this.board.stopped) process.exit(0);
  }

  // False once the chip sleeps with nothing about to wake it.
  runBatch() {
    const { hart, microseconds } = this.board;
    this.line.poll();
    this.board.peripherals.advance();
    hart.run(BATCH);
    if (!hart.waiting) return true;
    this.line.poll();
    if (hart.wakingInterruptPending() || hart.deadline <= microseconds()) return true;
    if (this.line.due === Infinity) return false;
    this.board.slept += Math.max(0, Math.min(this.line.due, hart.deadline) - microseconds());
    return true;
  }

  turn() {
    const start = performance.now();
    if (this.asleepSince !== null) this.board.slept += (start - this.asleepSince) * 1000;
    let awake = true;
    while (awake && performance.now() < start + TURN_MS) awake = this.runBatch();
    this.flush();
    this.asleepSince = awake ? null : performance.now();
    if (awake) return setImmediate(() => this.turn());
    const delay = (this.board.hart.deadline - this.board.microseconds()) / 1000;
    this.alarm = setTimeout(() => this.wake(), Math.min(delay, LONGEST_SLEEP_MS));
  }

  wake() {
    if (!this.alarm) return;
    clearTimeout(this.alarm);
    this.alarm = null;
    this.turn();
  }

  // For tests: whoever sends the line "ADDRESS SIZE" to this Unix socket gets those bytes.
  serveMemory(socketPath) {
    require('net').createServer((socket) => {
      socket.once('data', (line) => {
        const [address, size] = line.toString().split(' ').map(Number);
        const read = (_, offset) => this.board.chip.readUint8(address + offset);
        socket.end(Uint8Array.from({ length: size }, read));
      });
    }).listen(socketPath);
  }

  // rp2350js's GDB server runs the chip itself. Its own listener would bind every interface.
  serveGdb() {
    const load = (file) => require(path.join(require.resolve('rp2350js'), '../gdb', file));
    const { RISCVGDBServer } = load('riscv-gdb-server'), { GDBConnection } = load('gdb-connection');
    const server = new RISCVGDBServer(this.board.chip);
    require('net').createServer((socket) => {
      const connection = new GDBConnection(server, (text) => socket.write(text));
      socket.setNoDelay(true);
      socket.on('data', (bytes) => connection.feedData(bytes.toString()));
      socket.on('error', () => socket.destroy());
      socket.on('close', () => server.removeConnection(connection));
    }).listen(process.env.GDB_PORT ?? 3333, '127.0.0.1');
    setInterval(() => {
      this.line.poll();
      this.board.hart.interruptsUpdated = true;
      this.flush();
    }, 1);
  }
}

function main() {
  const options = readOptions(), runner = new Runner(options);
  if (process.stdin.isTTY) process.stdin.setRawMode(true);
  process.stdout.on('error', () => process.exit(0));
  process.stdin.on('data', (bytes) => {
    runner.line.send(bytes);
    runner.wake();
  });
  if (options['memory-socket']) runner.serveMemory(options['memory-socket']);
  if (options.gdb) runner.serveGdb();
  else runner.turn();
}

try {
  main();
} catch (error) {
  console.error(`pico2: ${error.message}`);
  process.exit(125);
}

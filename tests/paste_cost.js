// paste_cost.js UF2 FILE...: pastes each file at the Pico 2's prompt in one burst, and prints the
// firmware instructions that it cost: reception, echo and assembly.
'use strict';

const fs = require('fs');
const { Board } = require('../qemu/rp2350/board');
const { HeldUart } = require('../qemu/rp2350/serial');

const [image, ...files] = process.argv.slice(2);
const board = new Board(image, { countCycles: true });
const uart = new HeldUart(board, () => {});

function paste(bytes) {
  const before = board.hart.retired;
  uart.send(bytes);
  do {
    uart.poll();
    board.hart.run(1000);
  } while (uart.waiting || !board.hart.waiting);
  return board.hart.retired - before;
}

board.tellFirmwareThatInputWaits();
for (const file of files) {
  paste(Buffer.from('\n:new\n'));
  console.log(paste(fs.readFileSync(file)));
}

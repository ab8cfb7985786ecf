// The interface of board.mjs: the WebAssembly build of the firmware, as a board on a serial line.

export interface BoardEvents {
  /** Bytes that the board sent, yours to keep. It is safe to call `send` or `hold` from here. */
  output(bytes: Uint8Array): void;
  /** The module trapped, which is a bug in rvbox. The board has stopped; start another. */
  crashed(error: unknown): void;
}

export interface Board {
  /** Queues bytes for the board, which keeps them: do not change them afterwards. None is lost. */
  send(bytes: Uint8Array): void;
  /** Freezes the board within a few milliseconds, or lets it go on: for a reader that lags. */
  hold(on: boolean): void;
  /** Stops the board for good. */
  stop(): void;
}

/** Boots a board from the bytes of build/wasm/rvbox.wasm. Its banner and prompt follow. */
export function startBoard(wasm: BufferSource, events: BoardEvents): Promise<Board>;

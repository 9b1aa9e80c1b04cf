import { randomBytes } from "node:crypto";
import { isMainThread } from "node:worker_threads";
import { bounded, connect, lineage, recall, settings, shared, textOf } from "../bridge/bridge.js";

// The parts of OpenCode's plugin API that are used here.

/**
 * @typedef {object} Part
 * @property {string} type
 * @property {string} [id]
 * @property {string} [sessionID]
 * @property {string} [messageID]
 * @property {string} [text]
 * @property {boolean} [synthetic]
 * @property {{lifeloop?: string}} [metadata]
 */

/**
 * A session or a message.
 * @typedef {object} Info
 * @property {string} id
 * @property {string} [parentID]
 * @property {string} [role]
 * @property {unknown} [summary]
 * @property {string} [providerID]
 * @property {string} [modelID]
 * @property {{total?: number}} [tokens]
 */

/** @typedef {{id: string, agent?: string, model?: {variant?: string}}} UserMessage */
/** @typedef {{id: string, providerID: string, limit?: {context?: number, input?: number}}} Model */
/** @typedef {{sessionID?: string, info?: Info, part?: Part, error?: {name?: string}}} Properties */
/** @typedef {(request: object) => Promise<{data?: Info, error?: unknown}>} Endpoint */
/** @typedef {{app: {log: Endpoint}, tui: {showToast: Endpoint}, session: {get: Endpoint, prompt: Endpoint}}} Client */

/**
 * @typedef {object} Progress
 * @property {boolean} [created] whether this process created the session
 * @property {string} [message] the id of the latest reply
 * @property {string} [reply]
 * @property {string} [error]
 */

/** @typedef {import("../bridge/bridge.js").Session & Progress} OpenCodeSession */

/**
 * @param {string} text
 * @returns {Part}
 */
function contextPart(text) {
	return { type: "text", text, synthetic: true, metadata: { lifeloop: settings.id } };
}

/**
 * The only export: OpenCode skips a file that exports anything but functions.
 * @param {{client: Client, directory: string}} host
 */
export async function Lifeloop({ client, directory }) {
	// A profile that is installed at two scopes is loaded twice, and must run once.
	const served = shared(() => new WeakSet());
	if (served.has(client)) return {};
	served.add(client);

	const { guard, send } = connect((message) => {
		// Under the terminal UI, plugins run in a worker and must not print.
		if (isMainThread) process.stderr.write(`${message}\n`);
		return Promise.all([
			client.app.log({ body: { service: settings.id, level: "warn", message } }),
			client.tui.showToast({ body: { message, variant: "warning" } }),
		]);
	});
	/** @type {Map<string, OpenCodeSession>} */
	const sessions = new Map();
	/** @type {Map<string, number | undefined>} */
	const windows = new Map();

	/** @param {string} id */
	const sessionOf = (id) => Object.assign(recall(sessions, id), { id, cwd: directory });

	/**
	 * @param {OpenCodeSession} session
	 * @param {Info | undefined} info
	 */
	function noteParent(session, info) {
		if (info?.parentID) session.parent = lineage(sessionOf(info.parentID));
	}

	/**
	 * @param {OpenCodeSession} session
	 * @param {Info | undefined} info
	 */
	function noteReply(session, info) {
		// A summary's tokens are the summariser's. Ids rise, and old messages are updated too.
		if (info?.role !== "assistant" || info.summary || info.id < (session.message ?? "")) return;
		if (info.id !== session.message) Object.assign(session, { message: info.id, error: undefined });
		if (!info.tokens?.total) return;
		const window = windows.get(`${info.providerID}/${info.modelID}`);
		session.usage = { model: info.modelID, window, tokens: info.tokens };
	}

	/** @type {Record<string, ((session: OpenCodeSession, properties: Properties) => unknown) | undefined>} */
	const events = {
		"session.created": (session, { info }) => {
			session.created = true;
			noteParent(session, info);
		},
		"message.updated": (session, { info }) => noteReply(session, info),
		"message.part.updated": (session, { part }) => {
			if (part?.type === "text" && part.messageID === session.message) session.reply = part.text;
		},
		"session.error": (session, { error }) => {
			session.error = error?.name;
		},
		"session.idle": (session) =>
			session.frame && send("session.idle", session, { reply: session.reply, error: session.error }),
		"session.compacted": (session) => {
			session.usage = undefined;
			return send("session.compacted", session);
		},
		"session.deleted": (session) => end("session.deleted", session),
	};

	/**
	 * @param {string} hook
	 * @param {OpenCodeSession} session
	 */
	async function end(hook, session) {
		const { frame, parent } = session;
		if (frame && !parent) await send(hook, session);
		await session.pending;
		session.frame = undefined;
	}

	/** @param {{event: {type: string, properties?: Properties}}} input */
	function onEvent({ event: { type, properties } }) {
		return properties?.sessionID && events[type]?.(sessionOf(properties.sessionID), properties);
	}

	/**
	 * This input holds the API key, so only the model's limits are kept.
	 * @param {{model: Model}} input
	 */
	function onRequest({ model }) {
		windows.set(`${model.providerID}/${model.id}`, model.limit?.input || model.limit?.context);
	}

	/**
	 * @param {{sessionID: string}} input
	 * @param {{message: UserMessage, parts: Part[]}} output
	 */
	async function onPrompt({ sessionID }, { message, parts }) {
		const prompt = parts.filter((part) => !part.metadata?.lifeloop);
		if (prompt.length === 0 && parts.length > 0) return; // a bridge's own message, from onCompaction
		const session = sessionOf(sessionID);
		const first = !session.frame;
		Object.assign(session, { frame: message.id, reply: undefined, error: undefined });
		if (!session.created && (first || session.parent)) {
			noteParent(session, (await bounded(client.session.get({ path: { id: sessionID } })))?.data);
		}
		const typed = prompt.filter((part) => !part.synthetic);
		const answer = await send("chat.message", session, {
			first,
			created: session.created,
			synthetic: typed.length === 0,
			prompt: textOf(typed.length > 0 ? typed : prompt),
		});
		if (!answer?.context) return;
		// Parts are sent in id order, and "g" sorts after OpenCode's hexadecimal ids.
		const id = `prt_g${randomBytes(12).toString("hex")}`;
		parts.push({ ...contextPart(answer.context), id, sessionID, messageID: message.id });
	}

	/**
	 * OpenCode has compacted, and is about to go on with the turn. Context is
	 * stored as a message of its own, so that the rest of the turn has it.
	 * @param {{sessionID: string, message: UserMessage}} input
	 */
	async function onCompaction({ sessionID, message: { agent, model } }) {
		const session = sessionOf(sessionID);
		session.usage = undefined;
		const answer = await send("experimental.compaction.autocontinue", session);
		if (!answer?.context) return;
		const body = { noReply: true, agent, model, variant: model?.variant, parts: [contextPart(answer.context)] };
		const stored = await bounded(client.session.prompt({ path: { id: sessionID }, body }));
		if (!stored?.data) throw new Error("OpenCode did not store the context that follows a compaction");
	}

	return {
		event: guard(onEvent),
		"chat.params": guard(onRequest),
		"chat.message": guard(onPrompt),
		"experimental.compaction.autocontinue": guard(onCompaction),
		// OpenCode waits for this hook but not for events, so their calls end here.
		dispose: guard(() => Promise.all([...sessions.values()].map((session) => end("dispose", session)))),
	};
}

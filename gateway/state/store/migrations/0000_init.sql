CREATE TABLE `_restore_pieces` (
	`upload` text NOT NULL,
	`position` integer NOT NULL,
	`text` text NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`upload`, `position`)
);
--> statement-breakpoint
CREATE TABLE `conversations` (
	`id` text PRIMARY KEY NOT NULL,
	`userId` text NOT NULL,
	`title` text NOT NULL,
	`model` text NOT NULL,
	`homeOnly` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	FOREIGN KEY (`userId`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `conversations_user` ON `conversations` (`userId`);--> statement-breakpoint
CREATE TABLE `entries` (
	`conversationId` text NOT NULL,
	`position` integer NOT NULL,
	`entry` text NOT NULL,
	`searchText` text NOT NULL,
	PRIMARY KEY(`conversationId`, `position`),
	FOREIGN KEY (`conversationId`) REFERENCES `conversations`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `photos` (
	`conversationId` text NOT NULL,
	`position` integer NOT NULL,
	`id` text NOT NULL,
	`dataUrl` text NOT NULL,
	PRIMARY KEY(`conversationId`, `id`),
	FOREIGN KEY (`conversationId`) REFERENCES `conversations`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `hosts` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`tokenHash` text NOT NULL,
	`publicKey` text,
	`inventory` text,
	`learnt` text,
	`createdAt` integer NOT NULL,
	`connectedAt` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `hosts_name_unique` ON `hosts` (`name`);--> statement-breakpoint
CREATE UNIQUE INDEX `hosts_tokenHash_unique` ON `hosts` (`tokenHash`);--> statement-breakpoint
CREATE TABLE `credentials` (
	`id` text PRIMARY KEY NOT NULL,
	`userId` text NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`hash` text,
	`trusted` integer NOT NULL,
	`createdAt` integer NOT NULL,
	FOREIGN KEY (`userId`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `invitations` (
	`hash` text PRIMARY KEY NOT NULL,
	`userId` text NOT NULL,
	`expiresAt` integer NOT NULL,
	FOREIGN KEY (`userId`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `usage` (
	`day` integer NOT NULL,
	`identity` text NOT NULL,
	`tokens` integer NOT NULL,
	`cloudTokens` integer NOT NULL,
	`recent` text NOT NULL,
	PRIMARY KEY(`day`, `identity`)
);
--> statement-breakpoint
CREATE TABLE `users` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`owner` integer NOT NULL,
	`requestsPerMinute` integer NOT NULL,
	`concurrent` integer NOT NULL,
	`tokensPerDay` integer,
	`cloud` integer NOT NULL,
	`cloudTokensPerDay` integer NOT NULL,
	`models` text,
	`tools` text NOT NULL,
	`firstTokenMs` integer,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `users_name_unique` ON `users` (`name`);--> statement-breakpoint
CREATE TABLE `request_batches` (
	`at` integer PRIMARY KEY NOT NULL,
	`records` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tallies` (
	`hour` integer PRIMARY KEY NOT NULL,
	`tally` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `approvals` (
	`id` text PRIMARY KEY NOT NULL,
	`userId` text NOT NULL,
	`identity` text NOT NULL,
	`assistant` text NOT NULL,
	`server` text NOT NULL,
	`tool` text NOT NULL,
	`arguments` text NOT NULL,
	`state` text NOT NULL,
	`expiresAt` integer,
	FOREIGN KEY (`userId`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `tool_runs` (
	`id` integer PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`identity` text NOT NULL,
	`person` text NOT NULL,
	`assistant` text NOT NULL,
	`server` text NOT NULL,
	`tool` text NOT NULL,
	`arguments` text,
	`fingerprint` text,
	`consent` text NOT NULL,
	`outcome` text NOT NULL,
	`ms` integer,
	`closedAt` integer
);
--> statement-breakpoint
CREATE INDEX `tool_runs_at` ON `tool_runs` (`at`);
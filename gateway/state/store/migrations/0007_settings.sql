CREATE TABLE `sent_alerts` (
	`key` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `settings` (
	`section` text NOT NULL,
	`name` text NOT NULL,
	`value` text NOT NULL,
	`secret` text,
	`enabled` integer NOT NULL,
	`position` integer NOT NULL,
	PRIMARY KEY(`section`, `name`)
);
--> statement-breakpoint
CREATE TABLE `spending` (
	`month` text NOT NULL,
	`provider` text NOT NULL,
	`baseUrl` text NOT NULL,
	`userId` text NOT NULL,
	`cost` real NOT NULL,
	`day` integer NOT NULL,
	`tokens` integer NOT NULL,
	PRIMARY KEY(`month`, `provider`, `userId`)
);
--> statement-breakpoint
ALTER TABLE `hosts` ADD `offlineSince` integer;--> statement-breakpoint
ALTER TABLE `credentials` ADD `usedAt` integer;--> statement-breakpoint
ALTER TABLE `invitations` ADD `deviceId` text;--> statement-breakpoint
ALTER TABLE `users` ADD `providers` text;